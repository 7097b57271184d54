import { rule, type AccessRule } from '../../risk/access-rule.ts';
import {
  becomes,
  changes,
  either,
  gains,
  loses,
  stopsBeing,
  turnsOff,
  turnsOn,
} from '../../risk/widening.ts';

/** What a pod may do, wherever its settings stand: in a workload, a custom resource or a chart's values. */
export function podRules(types: string): AccessRule[] {
  const context = '*security_context';
  const isRoot = becomes(/^0$/);
  return [
    rule(types, `${context}.privileged`, turnsOn, 'gives a container full control of its node'),
    rule(
      types,
      'host_network host_pid host_ipc windows_options.host_process',
      turnsOn,
      "shares the node's network or processes with the pod",
    ),
    rule(types, 'host_path.path', gains, "mounts the node's own files"),
    rule(types, 'host_port', gains, 'opens a port on the node'),
    rule(
      types,
      `${context}.run_as_user`,
      either(isRoot, (values) => turnsOff(values) && values.is.every((user) => user === '')),
      'lets the pod run as root',
    ),
    rule(
      types,
      `${context}.run_as_group ${context}.supplemental_groups`,
      isRoot,
      'lets the pod run in the root group',
    ),
    rule(types, `${context}.run_as_non_root`, turnsOff, 'lets the pod run as root'),
    rule(
      types,
      `${context}.allow_privilege_escalation`,
      stopsBeing(/^false$/),
      'lets a process gain privileges',
    ),
    rule(types, `${context}.read_only_root_filesystem`, turnsOff, 'lets a container rewrite its own files'),
    rule(types, 'capabilities.add', gains, 'gives a container more kernel capabilities'),
    rule(types, 'capabilities.drop', keepsMore, 'gives a container more kernel capabilities'),
    rule(
      types,
      'seccomp_profile.type app_armor_profile.type',
      either(becomes(/^Unconfined$/), turnsOff),
      "lifts the kernel's confinement of a container",
    ),
    rule(
      types,
      'proc_mount se_linux_options.type',
      becomes(/^(?:Unmasked|spc_t|unconfined_t)$/),
      "lifts the kernel's confinement of a container",
    ),
    rule(types, 'runtime_class_name', changes, "changes the pod's sandbox"),
    rule(types, 'host_users', stopsBeing(/^false$/), "shares the node's users with the pod"),
    rule(types, 'sysctl.name sysctls.name', gains, 'lets the pod change kernel settings'),
    rule(types, 'share_process_namespace', turnsOn, "lets containers read each other's memory and files"),
    rule(types, 'mount_propagation', becomes(/^Bidirectional$/), 'lets a container mount files on its node'),
    rule(
      types,
      'volume_mount.read_only volume_mounts.read_only',
      turnsOff,
      'lets a container write to a volume',
    ),
    rule(
      types,
      'toleration.key tolerations.key',
      becomes(/^node-role\.kubernetes\.io\/(?:control-plane|master)$/),
      'lets the pod run on the control plane',
    ),
    rule(types, 'service_account_name', gains, "runs the pod with another account's permissions"),
    rule(
      types,
      'automount_service_account_token',
      either(stopsBeing(/^false$/), turnsOn),
      'hands pods a token for the API server',
    ),
  ];
}

const keepsMore: AccessRule['widens'] = (values) => !values.is.includes('ALL') && loses(values);
