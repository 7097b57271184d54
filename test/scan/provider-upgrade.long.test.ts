import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { appliedWorkspaces, LOCK_FILE, lockFileFor, versionsFile } from '#test/aws-estate';
import { AWS } from '#test/builders';
import { testStore } from '#test/database';
import { dataFolder, tempFolder, writeFiles } from '#test/folders';
import { labEnvironment, startMoto } from '#test/lab';
import { causesIn, jsonOf } from '#test/shifts';

const network = `
resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
  tags       = { Owner = "network-team" }
}
resource "aws_subnet" "app" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.1.0/24"
}
resource "aws_security_group" "app" {
  vpc_id = aws_vpc.main.id
}
`;

const app = `${network}
resource "aws_instance" "web" {
  ami           = "ami-03cf127a"
  instance_type = "t3.micro"
  subnet_id     = aws_subnet.app.id
  user_data     = "#!/bin/sh\\necho ready"
}
resource "aws_cloudwatch_log_group" "app" {
  name = "/app"
}
`;

test('the upgrade from 5.84.0 to 6.46.0 is one proven shift, and a console change beside it is not', async () => {
  const moto = await startMoto();
  onTestFinished(() => moto.stop());
  const folder = tempFolder();
  const env = {
    ...labEnvironment(moto.endpoint),
    DRIFTLINE_DATA_DIR: dataFolder(),
    DRIFTLINE_KEY_DIR: tempFolder(),
    DATABASE_URL: (await testStore()).url,
  };
  const [workspaces, upgraded] = await Promise.all([
    appliedWorkspaces(moto.endpoint, '5.84.0', { app, network }),
    lockFileFor('6.46.0'),
  ]);
  for (const { name, files } of workspaces) {
    writeFiles(path.join(folder, name), { ...files, 'versions.tf': versionsFile('5.84.0') });
  }
  expect(await jsonOf(['scan', folder], env)).toMatchObject({ exitCode: 0, shifts: [], anomalies: [] });

  const upgrade = {
    'versions.tf': versionsFile('6.46.0'),
    [LOCK_FILE]: upgraded,
  };
  for (const { name } of workspaces) writeFiles(path.join(folder, name), upgrade);
  const { resources } = JSON.parse(workspaces[0]!.files['terraform.tfstate']);
  const InstanceId = resources.find(({ type }: any) => type === 'aws_instance').instances[0].attributes.id;
  const resize = await moto.call('ec2', {
    Action: 'ModifyInstanceAttribute',
    InstanceId,
    'InstanceType.Value': 't3.large',
  });
  expect(resize.status).toBe(200);

  const expectProven = (scan: any) => {
    expect(scan.shifts).toMatchObject([
      {
        provider: AWS,
        from: ['5.84.0'],
        to: '6.46.0',
        affected: ['app', 'network'],
        unaffected: [],
        notMoved: [],
      },
    ]);
    const others = (name: string) =>
      causesIn(scan, name).filter((line) => !line.includes(' provider-change proven '));
    expect([others('app'), others('network')]).toEqual([
      ['aws_instance.web out-of-band-change likely instance_type'],
      [],
    ]);
    expect(causesIn(scan, 'app')).toContainEqual(
      expect.stringMatching(/^aws_instance.web provider-change proven .*region/),
    );
    expect(causesIn(scan, 'network')).toContain('aws_vpc.main provider-change proven region');
    expect([scan.exitCode, scan.anomalies]).toEqual([2, []]);
  };
  expectProven(await jsonOf(['scan', folder], env));
  expectProven(await jsonOf(['scan', folder], env));
});
