import { isObject, textOf, type Json, type JsonObject } from '../json.ts';

const SECRET_WORD =
  /(?:^|_)(?:\w*pass(?:word|wd|phrase)|(?:require|store|key|bind)?pass|pwd|secret|token|credentials?|apikey|authorization|dsn|connection_string|(?:api|app|private|access|account|primary|secondary|shared|preshared|license|signing|master|auth|encryption)_key)\d*(?:_|$)/;

/** Names that tell about a secret without holding one, such as `secret_arn` or `password_length`. */
const ABOUT_A_SECRET =
  /_(?:arns?|ids?|name|names|type|length|policy|url|uri|endpoint|path|file|dir|ref|stdin|version|status|enabled|required|age|days|time|ttl|units|validity|source|algorithm|mode|format|header|prefix|expiry|expiration|sub|aud)$|^(?:creation|client|idempotency)_token$|^password_authentication$/;

const COLLECTION =
  /(?:^|_)(?:secrets|chpasswd|passwords|credentials|api_keys|secret_(?:data|values|env|vars|variables))$/;
const KUBERNETES_DATA = /^(?:data|string_?data|binary_?data)$/i;
/** In a collection, these say where a secret is kept. */
const REFERENCE = /^(?:name|id|arn|type|version|(?:secret_?)(?:name|id|arn|version)|value_?from)$/i;

const LABEL = /^(?:\w*(?:name|key)|path|label|variable)$/i;
const LABELLED = /^(?:parameter|option|string)?_?value$/i;

/** How the commands that take a password start. */
export const COMMAND_WORDS =
  'mysql|mariadb|sshpass|login|mongo|redis-cli|valkey-cli|sqlcmd|ldap|curl|put-parameter';

/** Every secret name or command holds one of these, so text without any needs no closer look. */
export const HINT = new RegExp(
  `pass|pwd|secret|token|cred|key|auth|dsn|connection|securestring|net user|${COMMAND_WORDS}`,
  'i',
);

function wordsOf(name: string): string {
  if (name.length > 200 || !HINT.test(name)) return '';
  return name
    .replaceAll(/([a-z\d])([A-Z])/g, '$1_$2')
    .replaceAll(/[^A-Za-z\d]+/g, '_')
    .toLowerCase();
}

export function isSecretName(name: string): boolean {
  const words = wordsOf(name);
  return words !== '' && SECRET_WORD.test(words) && !ABOUT_A_SECRET.test(words);
}

export function isCollectionName(name: string): boolean {
  return COLLECTION.test(wordsOf(name));
}

/** Such as `--password`, whose value is the next argument. */
export function isSecretFlag(argument: Json | undefined): boolean {
  return typeof argument === 'string' && /^--?[\w.-]+$/.test(argument) && isSecretName(argument);
}

/** Commands that take a password under a flag that does not say so. Each `lead` is matched up to the secret. */
const COMMANDS = [
  { name: /\b(mysql|mariadb)[\w-]*$/, lead: /\0-p(?=.)/ },
  { name: /\b(sshpass|login|mongo(sh|dump|restore|import|export)?)$/, lead: /^-p\0|\0-p(?=.)/ },
  { name: /\b(redis|valkey)-cli$/, lead: /^-a\0/ },
  { name: /\bsqlcmd$/, lead: /^-P\0/ },
  { name: /\bldap[a-z]+$/, lead: /^-w\0/ },
  { name: /\bcurl$/, lead: /(^(-[a-zA-Z]*u|--user)\0|\0--user=)[^:]*:/ },
  { name: /^secret$/, lead: /(^--from-literal\0|\0--from-literal=)[^=]*=/ },
  { name: /^put-parameter$/, lead: /^--value\0|\0--value=/ },
];

/** Where the secret starts in one argument of a command, or null where it holds none. */
export function secretInArgument(list: readonly Json[], index: number): number | null {
  const [before, argument] = [textOf(list[index - 1] ?? null), textOf(list[index] ?? null)];
  if (isSecretFlag(before)) return /^--\w/.test(argument) ? null : 0;
  if (!before.startsWith('-') && !argument.startsWith('-')) return null;
  for (const { name, lead } of COMMANDS) {
    const found = lead.exec(`${before}\0${argument}`);
    if (found && list.slice(Math.max(0, index - 50), index).some((one) => name.test(textOf(one))))
      return found.index + found[0].length - before.length - 1;
  }
  return null;
}

/**
 * Whether the scalar `holder[step]` is secret: by its own name, by a label as in `{name: "API_KEY", value: "..."}`,
 * by the flag before it, or for being in a collection of secrets.
 */
export function isSecretField(holder: Json, step: string | number, inCollection = false): boolean {
  if (typeof holder !== 'object' || holder === null) return false;
  const value = (holder as JsonObject)[step];
  const text = typeof value === 'number' && Math.abs(value) >= 1000 ? String(value) : textOf(value ?? null);
  if (text === '' || text.startsWith('arn:')) return false;
  if (Array.isArray(holder)) return inCollection || secretInArgument(holder, Number(step)) !== null;
  const key = String(step);
  if (inCollection && !REFERENCE.test(key)) return true;
  // As in Docker's config.json.
  if (key === 'auth')
    return /^[A-Za-z\d+/]{12,}={0,2}$/.test(text) && Buffer.from(text, 'base64').includes(':');
  if (!LABELLED.test(key))
    return typeof value === 'string' ? isSecretName(key) : /pass(word|wd)$/.test(wordsOf(key));
  return Object.entries(holder).some(
    ([name, label]) => typeof label === 'string' && LABEL.test(name) && isSecretName(label),
  );
}

/** Whether all in `holder[step]` is secret, as in `secrets = {...}` or the data of a Kubernetes Secret. */
export function isSecretCollection(holder: Json, step: string | number): boolean {
  if (!isObject(holder)) return false;
  return isCollectionName(String(step)) || (holder.kind === 'Secret' && KUBERNETES_DATA.test(String(step)));
}

/** Whether `name: text` is an error such as `ExpiredToken: it has expired`, or a plan's word on a resource. */
export function isMessage(name: string, text: string): boolean {
  return (/^[A-Z][a-z]+[A-Z]\w+$/.test(name) && / .* /.test(text)) || /^(Drift detected|Plan to) /.test(text);
}
