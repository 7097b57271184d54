import { describe, expect, test } from 'vitest';
import { Recording, VIEWS } from '#test/other-providers';

const RIGHT = { hidden: [], underrated: [], noisy: [], untouched: [] };

test.each(Recording.all().map(({ name }) => name))('%s is rated as labelled', (name) => {
  expect(new Recording(name).score('informed')).toMatchObject(RIGHT);
});

describe.each(Recording.some().map((one) => [one.name, one] as const))('%s', (_, recording) => {
  test('is rated as labelled without its code and schema', () => {
    expect(recording.score('alone')).toMatchObject(RIGHT);
  });

  test('keeps its ratings when an apply writes the drift into state', () => {
    const [first, next] = recording.absorb().map(({ findings }) =>
      findings
        .filter(({ actionable }) => actionable)
        .map(({ address, cause, severity }) => `${address} ${cause} ${severity}`)
        .toSorted(),
    );
    expect(next).toEqual(first);
  });

  test.each(VIEWS)('blames the code for nothing, names each rule and shows no secret, %s', (view) => {
    const result = recording.analyse(view);
    const blamed = result.findings.filter(
      ({ cause }) => cause === 'config-change' || cause === 'unexplained',
    );
    expect(blamed.map(({ address }) => address)).toEqual([]);
    expect(result.findings.flatMap(({ diff }) => diff).filter(({ rule }) => !rule)).toEqual([]);
    expect(JSON.stringify(result)).not.toContain('Plant3d');
  });
});

const findingOn = (name: string, address: string, view: (typeof VIEWS)[number] = 'informed') =>
  new Recording(name)
    .analyse(view)
    .findings.find((one) => one.address === address && one.cause !== 'representation-only')!;

test.each([
  ['kubernetes-1', 'kubernetes_deployment_v1.app["sidecar"]', /^security_context.privileged .* full control/],
  ['kubernetes-1', 'kubernetes_manifest.set["m-pid"]', /^spec.hostPID .* node's .* no apply will repair it/],
  ['kubernetes-1', 'kubernetes_deployment_v1.app["image"]', /^container.image changed/],
  ['helm-1', 'helm_release.app["image"]', /^image.tag changed outside Terraform, and no apply/],
  ['helm-1', 'kubectl_manifest.app["k-image"]', /^containers.image changed .* reverts it\.$/],
  ['postgres-1', 'postgresql_role.role["super"]', /^superuser .* makes the role a superuser/],
])('the summary names the field and the risk: %s %s', (name, address, summary) => {
  for (const view of VIEWS) expect(findingOn(name, address, view).summary).toMatch(summary);
});

test.each([
  ['helm-1', 'kubectl_manifest.claim'],
  ['postgres-1', 'postgresql_schema.schema["dropped"]'],
  ['vault-1', 'vault_mount.kv["removed"]'],
])('the loss of data is critical: %s %s', (name, address) => {
  expect(findingOn(name, address)).toMatchObject({ severity: 'critical', harm: 'data-loss' });
});

test.each([
  ['hpa', true, 'spec[0].replicas'],
  ['argo', false, 'metadata[0].annotations["argocd.argoproj.io/tracking-id"]'],
])('an apply that would fight a controller is one low finding: %s', (key, actionable, path) => {
  const finding = findingOn('kubernetes-1', `kubernetes_deployment_v1.app["${key}"]`);
  expect(finding).toMatchObject({ severity: 'low', actionable });
  expect(finding.fixes.find(({ kind }) => kind === 'ignore')?.code).toBe(`ignore_changes = [${path}]`);
});

test.each(VIEWS)('advice sets only what the code may set, %s', (view) => {
  const advice = ['kubernetes-1', 'helm-1', 'vault-1', 'postgres-1']
    .flatMap((name) => new Recording(name).analyse(view).findings)
    .flatMap(({ fixes }) => fixes.map(({ title, code }) => `${title}\n${code}`))
    .join('\n');
  expect(advice).toContain('make the same change in manifest');
  expect(advice).not.toMatch(/\b(?:uid|resource_version|generation|object|\w+_incluster) =|\[valid_until\]/);
});
