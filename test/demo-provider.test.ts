import { expect, test } from 'vitest';
import { Estate, WEB_STACK, type DemoWorkspace } from '#test/demo';

async function plannedActions(workspace: DemoWorkspace) {
  await workspace.run(['init']);
  const { stdout } = await workspace.run(['plan', '-json']);
  const events = stdout.split('\n').map((line) => JSON.parse(line));
  const changes = events.filter(({ type }) => type === 'planned_change').map(({ change }) => change);
  return Object.fromEntries(changes.map(({ resource, action }) => [resource.addr, action]));
}

test.each([
  ['terraform', 'demo'],
  ['tofu', 'legacy'],
] as const)('%s sees console edits, the regression and its fix through %s', async (engine, provider) => {
  const code = WEB_STACK.replaceAll('demo_', `${provider}_`);
  const workspace = await new Estate(engine).add('web', code, { providers: [provider] });

  workspace.lock('1.1.0');
  expect(await plannedActions(workspace)).toEqual({
    [`${provider}_instance.web`]: 'replace',
    [`${provider}_attachment.data`]: 'replace',
  });

  workspace.lock('1.2.0');
  await workspace.change(`${provider}_instance.web`, { instance_type: 'large' });
  await workspace.remove(`${provider}_security_group.web`);
  expect(await plannedActions(workspace)).toEqual({
    [`${provider}_instance.web`]: 'update',
    [`${provider}_security_group.web`]: 'create',
  });

  await workspace.cloud.fail({ kind: 'denied' });
  await expect(workspace.run(['plan'])).rejects.toThrow('AccessDenied');
});
