import { range } from 'es-toolkit';
import { expect, onTestFinished, test } from 'vitest';
import { startMotoProxy, versionsFile } from '#test/aws-estate';
import { tempFolder } from '#test/folders';
import { fencedEnvironment, inventory } from '#test/inventory';
import { startMoto } from '#test/lab';

const EACH = 24;
const TOPIC = 'arn:aws:sns:us-east-1:123456789012:managed';
const STATE = {
  ...{ version: 4, serial: 1, lineage: 'lineage' },
  resources: [
    {
      ...{ mode: 'managed', type: 'aws_sns_topic', name: 'main' },
      provider: 'provider["registry.terraform.io/hashicorp/aws"]',
      instances: [{ attributes: { id: TOPIC, arn: TOPIC } }],
    },
  ],
};

test("the tags of many objects cost few calls, or one each where the region's tags are refused", async () => {
  const moto = await startMoto();
  onTestFinished(() => moto.stop());
  const json = (service: string, target: string, body: object) =>
    fetch(moto.endpoint, {
      method: 'POST',
      headers: {
        authorization: `AWS4-HMAC-SHA256 Credential=lab-access-key/20270101/us-east-1/${service}/aws4_request`,
        'x-amz-target': target,
        'content-type': 'application/x-amz-json-1.1',
      },
      body: JSON.stringify(body),
    });
  const makers: Record<string, (name: string, Key: string) => Promise<unknown>> = {
    aws_cloudwatch_log_group: (name, Key) =>
      json('logs', 'Logs_20140328.CreateLogGroup', { logGroupName: `/app/${name}`, tags: { [Key]: 'yes' } }),
    aws_dynamodb_table: (TableName, Key) =>
      json('dynamodb', 'DynamoDB_20120810.CreateTable', {
        ...{ TableName, BillingMode: 'PAY_PER_REQUEST', Tags: [{ Key, Value: 'yes' }] },
        KeySchema: [{ AttributeName: 'id', KeyType: 'HASH' }],
        AttributeDefinitions: [{ AttributeName: 'id', AttributeType: 'S' }],
      }),
    async aws_s3_bucket(name, Key) {
      await fetch(`${moto.endpoint}/${name}`, { method: 'PUT' });
      const body = `<Tagging><TagSet><Tag><Key>${Key}</Key><Value>yes</Value></Tag></TagSet></Tagging>`;
      await fetch(`${moto.endpoint}/${name}?tagging`, { method: 'PUT', body });
    },
    aws_sns_topic: (Name, Key) =>
      moto.call('sns', {
        Action: 'CreateTopic',
        Name,
        'Tags.member.1.Key': Key,
        'Tags.member.1.Value': 'yes',
      }),
    aws_sqs_queue: (QueueName, Key) =>
      json('sqs', 'AmazonSQS.CreateQueue', { QueueName, tags: { [Key]: 'yes' } }),
    aws_ssm_parameter: (name, Key) =>
      json('ssm', 'AmazonSSM.PutParameter', {
        ...{ Name: name.endsWith('1') ? name : `/app/${name}`, Type: 'String', Value: 'value' },
        Tags: [{ Key, Value: 'yes' }],
      }),
  };
  const types = Object.keys(makers);
  await moto.call('sns', { Action: 'CreateTopic', Name: 'managed' });
  for (const make of Object.values(makers))
    for (const n of range(EACH)) await make(`object-${n}`, n === 0 ? 'Other' : 'Keep');

  let [calls, isRefused] = [0, false];
  const endpoint = await startMotoProxy(moto.endpoint, ({ headers }, answer) => {
    calls++;
    return isRefused && String(headers['x-amz-target']).endsWith('.GetResources')
      ? [400, '{"__type":"AccessDeniedException"}']
      : answer;
  });
  const { env } = await fencedEnvironment(endpoint);
  const fleet = tempFolder({
    'driftline.yaml': JSON.stringify({ inventory: { types, ignore: [{ tags: { Keep: 'yes' } }] } }),
    'app/main.tf': `${versionsFile('6.46.0')}provider "aws" {\n  s3_use_path_style = true\n}\n`,
    'app/terraform.tfstate': JSON.stringify(STATE),
  });
  for (isRefused of [false, true]) {
    const { actionable, unmanaged, failed } = await inventory(fleet, env);
    expect(actionable.map(({ type, name }: any) => `${type} ${name.replace('/app/', '')}`)).toEqual(
      types.map((type) => `${type} object-0`),
    );
    expect(unmanaged).toHaveLength(EACH * types.length);
    expect(failed).toHaveLength(Number(isRefused));
    // moto does not say where a bucket is in its list, which costs a call for each.
    expect(calls < 2 * EACH).toBe(!isRefused);
  }
});
