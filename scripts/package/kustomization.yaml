# SPDX-License-Identifier: GPL-2.0
#
# kubectl apply -k scripts/package
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - daemonset.yaml
images:
  - name: localhost/cgperf
    newName: localhost/cgperf  # where you have pushed the image
    newTag: 0.3.0
