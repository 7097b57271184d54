import type { AttributeCause } from '../../causes/cause.ts';
import { ignoreOf } from '../../source.ts';

/** The provider does not always read a secret back, and then a new version is the only sign of a write. */
const newVersion: AttributeCause = ({ attribute, path }, subject, context) => {
  const { type, drifted } = subject;
  const isOnlySign = !drifted.some((one) => one.attribute === 'data' || one.attribute === 'data_json');
  const isVersion = attribute === 'metadata' && ['version', 'created_time'].includes(String(path[1]));
  if (type !== 'vault_kv_secret_v2' || !isVersion || !isOnlySign) return null;
  const isLeftAlone = ['data_json', 'metadata'].some(
    (name) => ignoreOf(context, subject, [name])?.entry === name,
  );
  return isLeftAlone
    ? {
        cause: 'out-of-band-change',
        actionable: false,
        pattern: 'expected',
        evidence: ['ignore_changes leaves the secret to others.'],
      }
    : {
        cause: 'out-of-band-change',
        summary: 'A new version of the secret was written outside Terraform, and no apply will repair it.',
        evidence: ['The plan has only the version, so it does not show whether the value differs.'],
      };
};

export const VAULT_CAUSES: Record<string, AttributeCause> = { newVersion };
