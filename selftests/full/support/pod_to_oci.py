#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""pod_to_oci.py MANIFEST ROOTFS CGROUP: prints the config.json that a kubelet and its runtime
would make of the DaemonSet's container. A setting that it does not know is an error."""

import json
import sys

import yaml

DEFAULT_SECCOMP = '/usr/share/containers/seccomp.json'


def expect(settings, known):
    unknown = set(settings) - set(known.split())
    if unknown:
        sys.exit(f'not translated: {unknown}')


def seccomp(capabilities):
    """The default filter of CRI-O and Podman, whose rules depend on the capabilities."""
    def applies(rule):
        needs, unless = rule.get('includes', {}), rule.get('excludes', {})
        return ('amd64' in needs.get('arches', ['amd64']) and
                set(needs.get('caps', [])) <= set(capabilities) and
                not set(unless.get('caps', [])) & set(capabilities))

    with open(DEFAULT_SECCOMP) as file:
        profile = json.load(file)
    keys = ('names', 'action', 'args', 'errnoRet')
    return {'defaultAction': profile['defaultAction'],
            'defaultErrnoRet': profile['defaultErrnoRet'],
            'syscalls': [{key: rule[key] for key in keys if rule.get(key)}
                         for rule in profile['syscalls'] if applies(rule)]}


def main(manifest, rootfs, cgroup):
    with open(manifest) as file:
        daemonset, = (d for d in yaml.safe_load_all(file) if d['kind'] == 'DaemonSet')
    pod = daemonset['spec']['template']['spec']
    container, = pod['containers']
    security = container['securityContext']
    expect(pod, 'automountServiceAccountToken nodeSelector tolerations containers volumes')
    expect(container, 'name image args env ports readinessProbe resources securityContext '
           'volumeMounts')
    expect(security, 'runAsUser capabilities allowPrivilegeEscalation readOnlyRootFilesystem '
           'seccompProfile')
    assert security['capabilities']['drop'] == ['ALL']
    assert security['seccompProfile'] == {'type': 'RuntimeDefault'}

    capabilities = ['CAP_' + name for name in security['capabilities']['add']]
    sources = {volume['name']: volume['hostPath']['path'] for volume in pod['volumes']}
    mounts = [{'destination': '/proc', 'type': 'proc', 'source': 'proc'},
              {'destination': '/dev', 'type': 'tmpfs', 'source': 'tmpfs'},
              {'destination': '/sys', 'type': 'sysfs', 'source': 'sysfs', 'options': ['ro']},
              {'destination': '/sys/fs/cgroup', 'type': 'cgroup', 'source': 'cgroup',
               'options': ['ro']}]
    mounts += [{'destination': mount['mountPath'], 'type': 'bind',
                'source': sources[mount['name']],
                'options': ['rbind', 'ro' if mount.get('readOnly') else 'rw']}
               for mount in container['volumeMounts']]
    mebibytes = int(container['resources']['limits']['memory'].removesuffix('Mi'))

    json.dump({
        'ociVersion': '1.0.0',
        'root': {'path': rootfs, 'readonly': security['readOnlyRootFilesystem']},
        'process': {
            'cwd': '/',
            'args': ['/usr/bin/cgperf'] + container['args'],
            'env': [f'{entry["name"]}={entry["value"]}' for entry in container['env']],
            'user': {'uid': security['runAsUser'], 'gid': 0},
            'capabilities': dict.fromkeys(('bounding', 'effective', 'permitted'), capabilities),
            'noNewPrivileges': not security['allowPrivilegeEscalation']},
        'mounts': mounts,
        'linux': {
            'cgroupsPath': cgroup,
            'resources': {'memory': {'limit': mebibytes << 20}},
            'namespaces': [{'type': kind}
                           for kind in ('pid', 'mount', 'cgroup', 'network', 'ipc', 'uts')],
            'seccomp': seccomp(capabilities)}}, sys.stdout)


main(*sys.argv[1:])
