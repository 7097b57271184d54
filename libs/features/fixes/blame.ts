// Which edits of a patch are to blame for what its plan showed.
import path from 'node:path';
import { escapeRegExp } from 'es-toolkit';
import { blockAddress } from '#formats/address';
import { unique } from '#util/collections';
import { listed } from '#util/wording';
import { targetOf, type Drafted } from './draft.ts';
import type { Objection } from './proof.ts';
import type { Sources } from './trace/sources.ts';

function addressesOf({ proposal: { settles, imports = [] } }: Drafted): string[] {
  return [...settles.map(({ address }) => address), ...imports];
}

function isUpstream(one: Drafted, dependsOn: string[]): boolean {
  return addressesOf(one).some((own) => dependsOn.includes(blockAddress(own)));
}

/** The edits for that instance, or else for its block, or for what it depends on, or else all. */
export function suspectsOf(
  { address, dependsOn = [] }: Omit<Objection, 'message'>,
  drafted: Drafted[],
): Drafted[] {
  const at = (key: (address: string) => string): Drafted[] =>
    drafted.filter((one) => addressesOf(one).map(key).includes(key(address)));
  const upstream = drafted.filter((one) => isUpstream(one, dependsOn));
  return [at(String), at(blockAddress), upstream].find(({ length }) => length > 0) ?? drafted;
}

/** Each objection's suspects. One that may only follow from an edit that is to blame elsewhere waits for the next round. */
export function blameFor(objections: Objection[], drafted: Drafted[]): [Drafted, Objection][] {
  const all = objections.map((objection) => ({ objection, suspects: suspectsOf(objection, drafted) }));
  const blamed = unique(all.flatMap(({ suspects }) => suspects));
  const direct = all.filter(({ objection: { dependsOn = [] }, suspects }) =>
    blamed.every((one) => suspects.includes(one) || !isUpstream(one, dependsOn)),
  );
  return (direct.length > 0 ? direct : all).flatMap(({ objection, suspects }) =>
    suspects.map((one): [Drafted, Objection] => [one, objection]),
  );
}

/** The edits that an error of the engine names, by address, id or line. `folders` are where its file names start. */
export function namedIn(error: string, drafted: Drafted[], sources: Sources, folders: string[]): Drafted[] {
  const [, name, line] = /[( ]([^(),]+):(\d+)\)/.exec(error) ?? [];
  const [text = '', header = ''] = folders.flatMap((folder) => {
    const lines = name
      ? sources.textOf(path.resolve(folder, name.trim())).split('\n').slice(0, Number(line))
      : [];
    return lines.length > 1 ? [lines.at(-1), lines.findLast((one) => /^[a-z]/.test(one))] : [];
  });
  const block = /^resource "?([\w-]+)"? "?([\w-]+)/.exec(header)?.slice(1).join('.');
  const blocksOf = (one: Drafted): string[] => addressesOf(one).map(blockAddress);
  const tests: ((one: Drafted) => boolean)[] = [
    (one) =>
      [...addressesOf(one), ...one.ids].some((own) =>
        new RegExp(`(?<![\\w.])${escapeRegExp(own)}(?![\\w-])`).test(error),
      ),
    (one) => blocksOf(one).some((own) => error.includes(own) || `.${own}`.endsWith(`.${block}`)),
    ({ lines }) => /\w/.test(text) && lines.includes(text),
  ];
  return tests.map((test) => drafted.filter(test)).find(({ length }) => length > 0) ?? [];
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
