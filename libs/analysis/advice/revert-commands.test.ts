import { execa } from 'execa';
import { expect, test } from 'vitest';
import { analyseSketch } from '#test/plans';
import { read } from '#test/stories';
import { detachCommand } from '../providers/aws/revert-commands.ts';
import { shellCommand } from './shell.ts';

const commandsFor = (...story: Parameters<typeof read>) =>
  analyseSketch([read(...story)]).findings[0]?.fixes[0]?.code;
const rule = (...cidr_blocks: string[]) => ({ from_port: 22, to_port: 22, protocol: 'tcp', cidr_blocks });

test('a shell reads every word back as it was', async () => {
  const words = ['--name=a b', "it's", '$(date)', '`date`', '--x=;"\n*', '', '~', '#'];
  const { stdout } = await execa('sh', ['-c', shellCommand(['printf', '<%s>', ...words])]);
  expect(stdout).toBe(words.map((word) => `<${word}>`).join(''));
});

test('only the source that was added to a rule is revoked', () => {
  const group = { id: 'sg-0a1b2c3d', arn: 'arn:aws:ec2:eu-west-2:111111111111:security-group/sg-0a1b2c3d' };
  expect(
    commandsFor(
      'aws_security_group.a',
      { ...group, ingress: [rule('10.0.0.0/8')] },
      { ingress: [rule('10.0.0.0/8', '0.0.0.0/0')] },
    ),
  ).toBe(
    `aws ec2 revoke-security-group-ingress --group-id=sg-0a1b2c3d --ip-permissions='[{"IpProtocol":"tcp","FromPort":22,"ToPort":22,"IpRanges":[{"CidrIp":"0.0.0.0/0"}]}]' --region=eu-west-2`,
  );
});

test('a field that a manifest gained is patched away', () => {
  const object = (spec: object) => ({
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'api', namespace: 'shop' },
    spec: { template: { spec } },
  });
  expect(
    commandsFor(
      'kubernetes_manifest.api',
      { object: object({ dnsPolicy: 'Default' }) },
      { object: object({ dnsPolicy: 'Default', hostNetwork: true }) },
    ),
  ).toBe(
    `kubectl patch Deployment.v1.apps/api --namespace=shop --type=json --patch='[{"op":"remove","path":"/spec/template/spec/hostNetwork"}]'`,
  );
});

test("a user's policy is detached by its ARN", () => {
  expect(
    detachCommand('aws_iam_user_policy_attachment', 'ci/arn:aws:iam::aws:policy/AdministratorAccess'),
  ).toBe(
    'aws iam detach-user-policy --policy-arn=arn:aws:iam::aws:policy/AdministratorAccess --user-name=ci',
  );
});
