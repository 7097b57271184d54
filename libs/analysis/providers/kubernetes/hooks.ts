import type { AttributeDiff, Finding } from '#contracts/finding';
import { parsePath } from '#formats/attribute-path';
import { childOf, textOf, valueAt } from '#formats/json';
import type { Subject } from '../../subject.ts';
import type { ProviderHooks } from '../provider-hooks.ts';

/** A manifest shows its live object, so each changed path is a step of a JSON patch. */
function kubectlCommands(_finding: Finding, { actual }: Subject, left: AttributeDiff[]): string[][] {
  const object = childOf(actual, 'object');
  const [apiVersion = '', kind = '', name = '', namespace = ''] = [
    ['apiVersion'],
    ['kind'],
    ['metadata', 'name'],
    ['metadata', 'namespace'],
  ].map((path) => textOf(valueAt(object, path)));
  const steps = left.toReversed().flatMap(({ attribute, path, before, after }) => {
    if (attribute !== 'object') return [];
    const pointer = parsePath(path)
      .slice(1)
      .map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`)
      .join('');
    return before === null
      ? { op: 'remove', path: pointer }
      : { op: after === null ? 'add' : 'replace', path: pointer, value: before };
  });
  if (steps.length === 0 || !kind || !name) return [];
  const [version, group] = apiVersion.split('/').toReversed();
  const resource = group ? `${kind}.${version}.${group}` : kind;
  return [
    [
      'kubectl',
      'patch',
      `${resource}/${name}`,
      ...(namespace ? [`--namespace=${namespace}`] : []),
      '--type=json',
      `--patch=${JSON.stringify(steps)}`,
    ],
  ];
}

export const KUBERNETES_HOOKS: ProviderHooks = { revertCommands: kubectlCommands };
