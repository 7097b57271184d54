import { childOf, textOf } from '#formats/json';
import type { AttributeCause } from '../../causes/cause.ts';
import { applyLeaves, ignoreOf, isConfigured } from '../../source.ts';

const SWITCH = ['is_enabled', 'state'];
const FUNCTION_CODE = ['source_code_hash', 'filename', 's3_key', 's3_object_version', 'image_uri'];

/** `TYPE.ATTRIBUTE` to the arguments that move it. */
const MOVED_BY = new Map([
  // A new value is a new version, which takes the stage from the one that the code made.
  ['aws_secretsmanager_secret_version.version_stages', ['secret_string', 'secret_binary']],
  ...['code_sha256', 'source_code_size', 'version', 'qualified_arn', 'qualified_invoke_arn'].map(
    (attribute): [string, string[]] => [`aws_lambda_function.${attribute}`, FUNCTION_CODE],
  ),
]);

/** To ignore an argument is to expect that what follows from it moves too. */
const followsIgnored: AttributeCause = ({ attribute, path }, subject, context) => {
  const ignored = MOVED_BY.get(`${subject.type}.${attribute}`)?.find(
    (name) => ignoreOf(context, subject, [name])?.blanket === false,
  );
  if (!ignored || applyLeaves(subject, path) === false) return null;
  const evidence = [`${attribute} moves with ${ignored}, which ignore_changes leaves to others.`];
  return { cause: 'out-of-band-change', actionable: false, pattern: 'expected', evidence };
};

/** EC2 keeps no ports for a rule that takes every protocol. */
const unusedPorts: AttributeCause = ({ attribute }, { type, stored, actual }) => {
  const takesAll = [stored, actual].every((side) => /^(?:-1|all)$/i.test(textOf(childOf(side, 'protocol'))));
  if (type !== 'aws_security_group_rule' || !attribute.endsWith('_port') || !takesAll) return null;
  const evidence = [`${attribute} means nothing in a rule for all protocols.`];
  return { cause: 'representation-only', actionable: false, pattern: 'equivalent', evidence };
};

/** An EventBridge rule has one switch under two names. The one that the code sets reports it. */
const secondName: AttributeCause = ({ attribute }, subject, context) => {
  if (subject.type !== 'aws_cloudwatch_event_rule' || !SWITCH.includes(attribute)) return null;
  const other = SWITCH.find((name) => name !== attribute) ?? '';
  const isSet = (name: string): boolean => isConfigured(context, subject, name) === true;
  if (isSet(attribute) || !isSet(other) || !subject.drifted.some((one) => one.attribute === other))
    return null;
  const evidence = [`${attribute} only repeats ${other}.`];
  return { cause: 'representation-only', actionable: false, pattern: 'equivalent', evidence };
};

export const AWS_CAUSES: Record<string, AttributeCause> = { followsIgnored, unusedPorts, secondName };
