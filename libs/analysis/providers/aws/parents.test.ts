import { expect, test } from 'vitest';
import { watched } from '#test/watched';

test.each([
  [
    'aws_vpc',
    { dhcp_options_id: 'default' },
    { dhcp_options_id: 'dopt-1' },
    'aws_vpc_dhcp_options_association',
    { vpc_id: 'p', dhcp_options_id: 'dopt-1' },
  ],
  [
    'aws_internet_gateway',
    { vpc_id: '' },
    { vpc_id: 'v' },
    'aws_internet_gateway_attachment',
    { internet_gateway_id: 'p', vpc_id: 'v' },
  ],
  [
    'aws_vpn_gateway',
    { vpc_id: '' },
    { vpc_id: 'v' },
    'aws_vpn_gateway_attachment',
    { vpn_gateway_id: 'p', vpc_id: 'v' },
  ],
  [
    'aws_cognito_user_pool',
    { domain: '' },
    { domain: 'shop' },
    'aws_cognito_user_pool_domain',
    { user_pool_id: 'p' },
  ],
  [
    'aws_network_interface',
    { security_groups: [] },
    { security_groups: ['g'] },
    'aws_network_interface_sg_attachment',
    { network_interface_id: 'p', security_group_id: 'g' },
  ],
  [
    'aws_vpc_endpoint_service',
    { allowed_principals: [] },
    { allowed_principals: ['*'] },
    'aws_vpc_endpoint_service_allowed_principal',
    { vpc_endpoint_service_id: 'p', principal_arn: '*' },
  ],
  [
    'aws_rds_cluster',
    { cluster_members: [] },
    { cluster_members: ['one'] },
    'aws_rds_cluster_instance',
    { cluster_identifier: 'p', identifier: 'one' },
  ],
  [
    'aws_rds_cluster',
    { iam_roles: [] },
    { iam_roles: ['r'] },
    'aws_rds_cluster_role_association',
    { db_cluster_identifier: 'p', role_arn: 'r' },
  ],
])(
  'what comes to a %s, from %j to %j, is drift unless another state has a %s',
  (type, state, cloud, childType, child) => {
    const parent = watched(`resource "${type}" "a" {}`)([
      { address: `${type}.a`, state: { id: 'p', ...state }, cloud },
    ]);
    const [declarer] = watched()([{ address: `${childType}.a`, state: { id: 'c', ...child } }]).objects;
    expect([parent.own, parent.toActOn.length]).toEqual([[], 1]);
    expect(parent.seen.entries[0]?.keys.filter((key) => declarer?.declares.includes(key))).not.toEqual([]);
  },
);

test('the group that an interface starts with is not listed, and is drift when it leaves', () => {
  const scan = watched('resource "aws_network_interface" "a" {}');
  const nic = { address: 'aws_network_interface.a', state: { id: 'p', security_groups: ['first'] } };
  expect(scan([nic]).findings).toEqual([]);
  expect(scan([{ ...nic, cloud: { security_groups: [] } }]).toActOn).toHaveLength(1);
});
