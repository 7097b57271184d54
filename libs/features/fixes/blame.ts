// Which edits of a patch are to blame for what its plan showed.
import { blockAddress } from '#formats/address';
import { unique } from '#util/collections';
import { listed } from '#util/wording';
import { targetOf, type Drafted } from './draft.ts';
import type { Objection } from './proof.ts';
import type { Sources } from './trace/sources.ts';

function addressesOf({ proposal: { settles, imports = [] } }: Drafted): string[] {
  return [...settles.map(({ address }) => address), ...imports];
}

/** The edits for that instance, or else for its block, or for what it depends on, or else all. */
export function suspectsOf(
  { address, dependsOn = [] }: Omit<Objection, 'message'>,
  drafted: Drafted[],
): Drafted[] {
  const at = (key: (address: string) => string): Drafted[] =>
    drafted.filter((one) => addressesOf(one).map(key).includes(key(address)));
  const upstream = drafted.filter((one) =>
    addressesOf(one).some((own) => dependsOn.includes(blockAddress(own))),
  );
  return [at(String), at(blockAddress), upstream].find(({ length }) => length > 0) ?? drafted;
}

/** The edits that an error of the engine names, or else all. */
export function namedIn(error: string, drafted: Drafted[]): Drafted[] {
  const named = drafted.filter((one) =>
    [...addressesOf(one).map(blockAddress), ...one.ids].some((name) => error.includes(name)),
  );
  return named.length > 0 ? named : drafted;
}

/** The edits that leave a line in `sources` which the engine has seen in none of `planned`. */
export function withUnplannedLines(drafted: Drafted[], sources: Sources, planned: Sources[]): Drafted[] {
  const plain = (line: string): string => line.replaceAll(/\s+|,\s*$/g, '');
  return [...new Set(drafted.flatMap(({ files }) => files))].flatMap((file) => {
    const seen = new Set(planned.flatMap((one) => one.textOf(file).split('\n').map(plain)));
    const unseen = new Set(
      sources
        .textOf(file)
        .split('\n')
        .map(plain)
        .filter((line) => !seen.has(line)),
    );
    return drafted.filter(
      ({ files, lines }) => files.includes(file) && lines.some((line) => unseen.has(plain(line))),
    );
  });
}

export function tiedTo(failed: Drafted[]): string {
  const addresses = unique(failed.map(({ task }) => targetOf(task).address));
  return `It was planned together with the edit for ${listed(addresses) || 'another workspace'}, which failed, and that plan does not prove it alone. Leave that out with --except, or ask for this with --address.`;
}
