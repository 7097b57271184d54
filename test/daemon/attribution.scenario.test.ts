import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { startCloudTrail } from '#test/cloudtrail';
import { startDaemon } from '#test/daemon';
import { tempFolder } from '#test/folders';
import { eventually, labEnvironment, startMoto } from '#test/lab';

const CODE = `
terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "5.84.0" }
  }
}
resource "aws_cloudwatch_log_group" "app" {
  name              = "app"
  retention_in_days = 30
}
`;

test('the daemon says who changed a real AWS resource', async () => {
  const [moto, trail] = await Promise.all([startMoto(), startCloudTrail()]);
  onTestFinished(() => moto.stop());
  const env = { ...labEnvironment(moto.endpoint), ...trail.env };
  const cwd = tempFolder({ 'main.tf': CODE });
  await execa('terraform', ['init'], { cwd, env, extendEnv: false });
  await execa('terraform', ['apply', '-auto-approve'], { cwd, env, extendEnv: false });

  const requestParameters = { logGroupName: 'app', retentionInDays: 1 };
  await fetch(moto.endpoint, {
    method: 'POST',
    headers: {
      'x-amz-target': 'Logs_20140328.PutRetentionPolicy',
      'content-type': 'application/x-amz-json-1.1',
      authorization: 'AWS4-HMAC-SHA256 Credential=lab-access-key/20270101/us-east-1/logs/aws4_request',
    },
    body: JSON.stringify(requestParameters),
  });
  trail.record({
    eventName: 'PutRetentionPolicy',
    eventSource: 'logs.amazonaws.com',
    at: new Date(),
    requestParameters,
  });

  const daemon = await startDaemon([cwd], env);
  const attribution = await eventually(async () => {
    const { items } = await daemon.get('findings?actionable=true');
    const finding = await daemon.get(`findings/${items[0].id}`);
    expect(finding.attribution).not.toBeNull();
    return finding.attribution;
  }, 300);
  expect(attribution).toMatchObject({
    status: 'found',
    events: [{ who: 'role Admin, session on-call', via: 'console', action: 'PutRetentionPolicy' }],
  });
});
