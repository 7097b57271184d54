import { expect, onTestFinished, test } from 'vitest';
import type { Result } from '#contracts/result';
import { appliedWorkspaces, startMotoProxy, versionsFile } from '#test/aws-estate';
import { driftline } from '#test/cli';
import { dataFolder, tempFolder } from '#test/folders';
import { labEnvironment, startMoto } from '#test/lab';

const VERSION = '5.83.1';
const DENIED =
  '<Response><Errors><Error><Code>UnauthorizedOperation</Code><Message>Denied</Message></Error></Errors></Response>';

test('a failed call that the AWS provider hides is never drift', async () => {
  const moto = await startMoto();
  onTestFinished(() => moto.stop());
  let denied = { action: 'DescribeSecurityGroups', times: Infinity };
  const endpoint = await startMotoProxy(moto.endpoint, ({ action }, answer) =>
    action === denied.action && denied.times-- > 0 ? [403, DENIED] : answer,
  );
  const [{ files }] = await appliedWorkspaces(endpoint, VERSION, {
    network: 'resource "aws_vpc" "main" {\n  cidr_block = "10.0.0.0/16"\n}\n',
  });
  expect(files['terraform.tfstate']).toContain('"default_security_group_id":""');
  const folder = tempFolder({ ...files, 'versions.tf': versionsFile(VERSION) });
  const env = { ...labEnvironment(endpoint), DRIFTLINE_DATA_DIR: dataFolder() };
  const scan = async (): Promise<Result> =>
    JSON.parse((await driftline(['scan', folder, '--json'], { env })).stdout as string).workspaces[0];

  denied = { action: 'DescribeRouteTables', times: Infinity };
  expect(await scan()).toMatchObject({
    status: 'unknown',
    reason: 'read-incomplete',
    message: expect.stringContaining('aws_vpc.main.main_route_table_id'),
  });

  denied = { action: 'DescribeRouteTables', times: 1 };
  const { status, findings } = await scan();
  expect(denied.times).toBeLessThan(0);
  expect([status, findings.filter(({ actionable }) => actionable)]).toEqual(['clean', []]);
  expect(findings.flatMap(({ attributes }) => attributes)).toContain('default_security_group_id');
});
