import { describe, isInVariables, type Diagnostic } from './diagnostics.ts';
import { ScanFailure, type Reason } from './failure.ts';

interface Sign {
  reason: Reason;
  pattern: RegExp;
  advice: string;
}

const IN_ENVIRONMENT = "in the account's env (without an account, in Driftline's environment)";
export const SUPPLY_A_VARIABLE = `Name a var file under varFiles in driftline.yaml, or set TF_VAR_NAME ${IN_ENVIRONMENT}.`;

const VARIABLE_INVALID: Sign = {
  reason: 'variable-invalid',
  pattern: /^Invalid value for (input )?variable/,
  advice: "A variable's value is not valid. Mend it in its var file or its TF_VAR_NAME.",
};

/** Matched against the start of an error's summary, which the engine itself words. */
const ENGINE_SIGNS: Sign[] = [
  {
    reason: 'state-newer-provider',
    pattern: /^Resource instance managed by newer provider/,
    advice:
      'The state was written by a newer provider than this scan may use. Raise the version in the lock file.',
  },
  {
    reason: 'variable-missing',
    pattern: /^(No value for required variable|Failed to read variables file|Unassigned variable)/,
    advice: `A variable has no value. ${SUPPLY_A_VARIABLE}`,
  },
  VARIABLE_INVALID,
  {
    reason: 'precondition-failed',
    pattern: /^(Resource|Module output value) (pre|post)condition failed/,
    advice: 'A condition in the code does not hold. Mend what it checks, or the condition.',
  },
  {
    reason: 'prevent-destroy',
    pattern: /^(Resource )?instance cannot be destroyed/i,
    advice:
      'The next apply would destroy a protected resource, so it cannot be planned. Undo what replaces it.',
  },
  {
    reason: 'engine-missing',
    pattern: /^(Unsupported (Terraform|OpenTofu) Core version|Incompatible module)/,
    advice:
      'A module needs another engine version. Install it, and name it in required_version or a version file.',
  },
  {
    reason: 'dependency-unavailable',
    pattern: /^Unable to find remote state/,
    advice: 'A state that this code reads does not exist. Apply that workspace first, or mend the reference.',
  },
  {
    reason: 'state-unreadable',
    pattern:
      /^((Failed to load|Error loading|error loading) (the )?state|.*(decryption failed|encrypted state|state file is encrypted))/i,
    advice:
      "The engine cannot read the state. Check its version and, for encrypted state, the account's key.",
  },
  {
    reason: 'provider-crashed',
    pattern: /^(Plugin did not respond|Plugin error|Request cancelled|Failed to load plugin schemas)/,
    advice:
      "A provider crashed or did not start. If it does so again, check the worker's memory and the provider.",
  },
  {
    reason: 'invalid-configuration',
    pattern:
      /^(Unsupported (argument|block type|attribute)|Reference to undeclared|Missing (required argument|newline|item separator|attribute separator|name for)|Invalid (expression|reference|character|block definition|resource type|data source|function argument|multi-line string|single-argument|index|for_each|count)|Argument or block definition required|Unclosed |Unterminated |Duplicate |Call to unknown function|Unreadable module directory|Incorrect attribute value type|Cycle:|Attribute redefined|Moved object still exists)/,
    advice: 'The code is not valid. Mend it at the place named.',
  },
];

export const DISK_FULL: Sign = {
  reason: 'disk-full',
  pattern: /no space left on device|disk quota exceeded/i,
  advice: "The worker's disk is full. Free some space, or lower scanning.cacheSizeMb.",
};

/** Matched anywhere in an error. Throttling comes first, because some clouds answer it with 403. */
const CLOUD_SIGNS: Sign[] = [
  {
    reason: 'throttled',
    pattern:
      /\bThrottl(ing|ed)|Rate ?(Limit)? ?Exceeded|RequestLimitExceeded|Too ?Many ?Requests|\bSlowDown\b|RESOURCE_EXHAUSTED|retry quota exceeded|(status ?(code)?|error|response)[:= ]+429\b/i,
    advice:
      "The cloud is limiting requests. If this lasts, lower the account's concurrency or scan less often.",
  },
  {
    reason: 'credentials-expired',
    pattern:
      /Expired(Authentication)?Token|RequestExpired|(token|credentials|session)[^.\n]{0,40} expired|invalid_grant/i,
    advice: `The credentials have expired. Renew them ${IN_ENVIRONMENT}, or name a role to assume.`,
  },
  {
    reason: 'credentials-missing',
    pattern:
      /no valid credential|could not (find default|load) credentials|NoCredentialProviders|failed to get shared config profile|run 'az login'/i,
    advice: `No credentials were found. Set them ${IN_ENVIRONMENT}.`,
  },
  {
    reason: 'credentials-denied',
    pattern:
      /InvalidClientTokenId|InvalidAccessKeyId|SignatureDoesNotMatch|AuthFailure|UnrecognizedClient|InvalidAuthenticationToken|Bad credentials|(status ?(code)?|error|response)[:= ]+401\b/i,
    advice: `The cloud does not accept the credentials. Replace them ${IN_ENVIRONMENT}.`,
  },
  {
    reason: 'wrong-account',
    pattern: /AWS account ID not allowed/i,
    advice:
      'The credentials are for an account that the code does not allow. Give the workspace the right account.',
  },
  {
    reason: 'access-denied',
    pattern:
      /Access ?Denied|Unauthorized|not authorized|AuthorizationFailed|PERMISSION_DENIED|Forbidden|(status ?(code)?|error|response)[:= ]+403\b/i,
    advice: "A read was denied. Grant it to the scan's credentials.",
  },
  {
    reason: 'cloud-unreachable',
    pattern:
      /connection (refused|reset)|closed network connection|broken pipe|unexpected EOF|no such host|i\/o timeout|handshake timeout|deadline exceeded|network is unreachable|Service ?Unavailable|(status ?(code)?|error|response)[:= ]+50[0234]\b/i,
    advice: "The cloud did not answer. If this lasts, check the worker's network and proxy settings.",
  },
];

export interface Fallback extends Omit<Sign, 'pattern'> {
  /** Set for a command that talks to a registry, whose errors would read as the cloud's. */
  registry?: boolean;
}

/** Names the cause of a failed command, or `fallback` where its errors show none that is known. */
export function failureOf(errors: Diagnostic[], fallback: Fallback): ScanFailure {
  const matches = [
    { sign: VARIABLE_INVALID, error: errors.find(isInVariables) },
    ...ENGINE_SIGNS.map((sign) => ({
      sign,
      error: errors.find(({ summary }) => sign.pattern.test(summary)),
    })),
    ...[DISK_FULL, ...(fallback.registry ? [] : CLOUD_SIGNS)].map((sign) => ({
      sign,
      error: errors.find(({ summary, detail }) => sign.pattern.test(`${summary} ${detail}`)),
    })),
  ];
  const { sign, error } = matches.find((match) => match.error) ?? { sign: fallback, error: errors[0] };
  const more = errors.length > 1 ? `\n(${errors.length - 1} more in the scan's log)` : '';
  return new ScanFailure(sign.reason, `${sign.advice}${error ? `\n${describe(error)}` : ''}${more}`);
}
