import { randomUUID } from 'node:crypto';
import { readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { HOUR } from '#util/time';
import { editCloud, type Cloud, type Values } from './cloud.ts';
import type { DemoLayout } from './layout.ts';
import { idInState } from './state.ts';

/** What happens to the applied fleet before Driftline first looks at it. */
export async function causeMishaps(demo: DemoLayout): Promise<void> {
  function inConsole(
    workspace: string,
    address: string,
    edit: (object: Values, cloud: Cloud) => void,
  ): Promise<void> {
    const id = idInState(demo.fileOf(workspace, 'terraform.tfstate'), address);
    return editCloud(demo.cloudOf(workspace), (cloud) => edit(cloud.objects[id] ?? {}, cloud));
  }

  await inConsole('production/network', 'module.network.demo_security_group.edge', (group) => {
    (group.ingress as Values[]).push({
      from_port: 22,
      to_port: 22,
      protocol: 'tcp',
      cidr_blocks: ['0.0.0.0/0'],
    });
  });
  await inConsole('production/web', 'module.web.demo_instance.server[0]', (instance) => {
    instance.instance_type = 'xlarge';
  });
  await inConsole('production/storage', 'demo_volume.archive["exports"]', ({ id }, cloud) => {
    delete cloud.objects[String(id)];
  });
  await inConsole('shared/secrets', 'demo_secret.payment_gateway', (secret) => {
    secret.value = randomUUID();
  });
  await inConsole('shared/identity', 'demo_role.deploy', (role) => {
    role.policy = JSON.stringify(JSON.parse(String(role.policy)), null, 2);
  });
  await inConsole('shared/ci', 'demo_instance.runner', ({ id }, cloud) => {
    cloud.fault = { kind: 'denied', id: String(id) };
  });

  const group = idInState(
    demo.fileOf('production/network', 'terraform.tfstate'),
    'module.network.demo_security_group.edge',
  );
  await editCloud(demo.cloudOf('production'), ({ objects }) => {
    objects['db-5f3a9c01e7b2'] = { name: 'orders-copy', engine: 'postgres', instance_class: 'large' };
    objects['sgr-9d41c6b2a0f8'] = {
      name: 'vendor-access',
      security_group_id: group,
      protocol: 'tcp',
      port: 5432,
    };
  });

  const merged = demo.fileOf('staging/database', 'main.tf');
  writeFileSync(merged, readFileSync(merged, 'utf8').replace('"small"', '"medium"'));

  leaveLock(demo, 'production/database');
}

/** The record that an apply leaves when its runner is killed. */
function leaveLock(demo: DemoLayout, workspace: string): void {
  const record = {
    ID: randomUUID(),
    Operation: 'OperationTypeApply',
    Info: '',
    Who: 'runner@ci-7',
    Version: '1.5.7',
    Created: new Date(Date.now() - 5 * HOUR).toISOString(),
    Path: 'terraform.tfstate',
  };
  // The killed apply wrote nothing.
  const earlier = new Date(Date.now() - 6 * HOUR);
  utimesSync(demo.fileOf(workspace, 'terraform.tfstate'), earlier, earlier);
  writeFileSync(demo.fileOf(workspace, '.terraform.tfstate.lock.info'), JSON.stringify(record));
}
