import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { partition } from 'es-toolkit';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '#system/package-root';
import { versionsFile } from '#test/aws-estate';
import { tempFolder, writeFiles } from '#test/folders';
import { fencedEnvironment, inventory } from '#test/inventory';
import { startMoto } from '#test/lab';

const ESTATE = readFileSync(packagePath('test', 'fixtures', 'inventory', 'estate.tf'), 'utf8');
const PROVIDER = 'provider "aws" {\n  s3_use_path_style = true\n  max_retries = 2\n}\n';
/** Listed only where their parent is managed. */
const CHILDREN = [
  ...['aws_api_gateway_resource', 'aws_apigatewayv2_route', 'aws_cloudwatch_event_target'],
  ...[
    'aws_cloudwatch_log_subscription_filter',
    'aws_lambda_permission',
    'aws_lb_listener',
    'aws_route53_record',
  ],
  'aws_sns_topic_subscription',
];
/** Not listed, or listed under another type. */
const OTHERS = [
  ...['aws_ecs_cluster', 'aws_route', 'aws_route_table_association', 'aws_security_group_rule'],
  ...['aws_iam_group_membership', 'aws_iam_policy_attachment'],
];

test('an untouched estate is quiet, and each object that no state holds is found until one does or it is deleted', async () => {
  const moto = await startMoto();
  onTestFinished(() => moto.stop());
  const { env, strays } = await fencedEnvironment(moto.endpoint);
  const fleet = tempFolder();
  const root = (name: string) => ({
    'estate.tf': ESTATE,
    'versions.tf': versionsFile('5.84.0') + PROVIDER,
    'terraform.tfvars': `name = "${name}"\n`,
  });
  const [own, other] = [path.join(fleet, 'own'), tempFolder(root('other'))];
  writeFiles(own, root('own'));
  const apply = async (cwd: string, ...options: string[]) => {
    const terraform = execa({ cwd, env, extendEnv: false });
    await terraform`terraform init`;
    await terraform`terraform apply -auto-approve -parallelism=80 ${options}`;
  };
  await Promise.all([apply(own), apply(other)]);
  const stateFile = path.join(own, 'terraform.tfstate');
  const otherState = readFileSync(path.join(other, 'terraform.tfstate'), 'utf8');
  const types: string[] = [...new Set<string>(JSON.parse(otherState).resources.map(({ type }: any) => type))];
  const join = () =>
    writeFiles(path.join(fleet, 'other'), { ...root('other'), 'terraform.tfstate': otherState });

  join();
  const untouched = await inventory(fleet, env);
  expect(untouched).toMatchObject({ exitCode: 0, actionable: [], failed: [] });

  // To the fleet, what a state outside it made is made by hand.
  const state = readFileSync(stateFile, 'utf8');
  const withoutChildren = JSON.parse(state);
  withoutChildren.resources = withoutChildren.resources.filter(({ type }: any) => !CHILDREN.includes(type));
  const leave = () => {
    rmSync(path.join(fleet, 'other'), { recursive: true });
    writeFiles(own, { 'terraform.tfstate': JSON.stringify(withoutChildren) });
    return inventory(fleet, env);
  };
  const { actionable } = await leave();
  const expected = types.filter((type) => !OTHERS.includes(type)).toSorted();
  expect(expected.length).toBeGreaterThanOrEqual(40);
  expect([...new Set(actionable.map(({ type }: any) => type))].toSorted()).toEqual(expected);
  expect(
    actionable
      .filter(({ attachedTo }: any) => attachedTo)
      .map(({ type }: any) => type)
      .toSorted(),
  ).toEqual(CHILDREN.toSorted());

  // The engine reads each object by the id that was reported, and writes a block for it.
  const imports = actionable.map(
    ({ type, id }: any, index: number) =>
      `import {\n  to = ${type}.n${index}\n  id = ${JSON.stringify(id)}\n}\n`,
  );
  const cwd = tempFolder({
    'versions.tf': versionsFile('5.84.0') + PROVIDER,
    'imports.tf': imports.join(''),
  });
  const terraform = execa({ cwd, env, extendEnv: false, reject: false });
  await terraform`terraform init`;
  await terraform`terraform plan -generate-config-out=generated.tf`;
  const generated = readFileSync(path.join(cwd, 'generated.tf'), 'utf8');
  expect(
    actionable.filter(({ type }: any, index: number) => !generated.includes(`"${type}" "n${index}"`)),
  ).toEqual([]);

  writeFiles(own, { 'terraform.tfstate': state });
  join();
  expect(await inventory(fleet, env)).toMatchObject({ exitCode: 0, actionable: [] });

  expect((await leave()).actionable).toHaveLength(actionable.length);
  const children = tempFolder({ ...root('own'), 'terraform.tfstate': state });
  const targets = JSON.parse(state)
    .resources.filter(({ type }: any) => CHILDREN.includes(type))
    .map(({ type, name }: any) => `-target=${type}.${name}`);
  // The provider would wait for ever for moto to delete an endpoint.
  const [endpoints, resources] = partition<any>(
    JSON.parse(otherState).resources,
    ({ type }) => type === 'aws_vpc_endpoint',
  );
  await moto.call('ec2', {
    ...{ Action: 'DeleteVpcEndpoints', Version: '2016-11-15' },
    'VpcEndpointId.1': endpoints[0].instances[0].attributes.id,
  });
  // moto ignores the provider's deletion of a project, which names it by ARN.
  await fetch(moto.endpoint, {
    method: 'POST',
    headers: {
      authorization: 'AWS4-HMAC-SHA256 Credential=lab-access-key/20270101/us-east-1/codebuild/aws4_request',
      'x-amz-target': 'CodeBuild_20161006.DeleteProject',
    },
    body: '{"name":"other-main"}',
  });
  writeFiles(other, {
    'terraform.tfstate': JSON.stringify({ ...JSON.parse(otherState), resources }),
    'estate.tf': 'variable "name" {}\n',
  });
  await Promise.all([apply(other), apply(children, '-destroy', ...targets)]);
  const { exitCode, failed, actionable: left } = await inventory(fleet, env);
  expect({ exitCode, failed, left }).toEqual({ exitCode: 0, failed: [], left: [] });
  expect(strays).toEqual([]);
});
