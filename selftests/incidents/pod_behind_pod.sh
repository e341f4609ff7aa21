# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A Burstable pod waits behind a Guaranteed one. The kubelet owns their weights, so the cure is the
# pod's request.

. selftests/incidents/support/play.sh || exit

UID_STEM=12345678_9abc_def0_1234_56789abcdef
BURSTABLE=/kubepods.slice/kubepods-burstable.slice
CART=$BURSTABLE/kubepods-burstable-pod${UID_STEM}1.slice
REPORT=/kubepods.slice/kubepods-pod${UID_STEM}2.slice
printf -v CART_ID 'ca%062d' 0
printf -v REPORT_ID 'de%062d' 0

VICTIM=$CART VERDICT=neighbor CULPRIT="$REPORT $REPORT/cri-containerd-$REPORT_ID.scope"
ADVICE='requests\.cpu.*[0-9]' NOT_ADVICE='burstable\.slice' OWNER=kubectl

prepare()
{
	local uid=${UID_STEM//_/-}

	mkdir -p /var/log/containers /var/log/pods/shop_{cart_"$uid"1,report_"$uid"2}
	touch /var/log/containers/{cart_shop_app-"$CART_ID",report_shop_app-"$REPORT_ID"}.log
	put "$BURSTABLE" cpu.weight 4
	put "$CART" cpu.weight 4
	put "$REPORT" cpu.weight 39
	measured "$CART/cri-containerd-$CART_ID.scope" cpu=1000
}

fault()
{
	hog "$REPORT/cri-containerd-$REPORT_ID.scope"
}

play
