import { placeOf, type Trait, type Traits } from './traits.ts';
import { spelled } from '../providers/spellings.ts';

const NAME =
  /^(name|bucket|identifier|filename|display_name|domain_name|(cluster|function|table|repository)_(name|identifier)|(account|secret|dataset|table|cluster)_id|(tags|labels)\.name)$/i;

/** A name is unique only within these. */
const SCOPE = /^(key|path|role|user|group|region|location|zone|project|\w+_id)$/;

const PROVIDERS_NAMES = new Set(spelled('names').flat());
const PROVIDERS_SCOPES = new Set(spelled('scopes').flat());

export function isName(trait: Trait): boolean {
  return NAME.test(placeOf(trait)) || PROVIDERS_NAMES.has(placeOf(trait));
}

/** The traits that say which object this is, whatever else is edited; none where it has no name. */
export function identityOf(type: string, traits: Traits): Trait[] {
  const isNetwork = /_(vpc|subnet|network)$/.test(type);
  const names = [...traits].filter(
    (trait) => isName(trait) || (isNetwork && placeOf(trait) === 'cidr_block'),
  );
  if (names.length === 0) return [];
  const isRecord = /_record(_set)?$/.test(type);
  const scope = [...traits].filter(
    (trait) =>
      SCOPE.test(placeOf(trait)) ||
      PROVIDERS_SCOPES.has(placeOf(trait)) ||
      (isRecord && placeOf(trait) === 'type'),
  );
  return [...names, ...scope];
}

/** A name, or another text that people attach to tell objects apart. */
export function isLabel(trait: Trait): boolean {
  return isName(trait) || /^(tags|labels|triggers|keepers|input|description|comment)/.test(placeOf(trait));
}
