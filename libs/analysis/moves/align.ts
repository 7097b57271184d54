import { isLabel, isName } from './identity.ts';
import { isRewritten, type Column, type CountedList } from './lists.ts';
import { missingFrom, TraitIndex, traitsOf, valueOf, type Trait, type Traits } from './traits.ts';

export interface Item {
  index: number;
  /** Of all its columns, each with the column's number in front. */
  traits: Traits;
}

/** What an index gains. An update keeps the old object's id and the like, so only gains say who arrived. */
interface Arrival {
  to: number;
  /** Gains that some old item has. */
  clues: Trait[];
  /** It also gains something that is new to the list and is its own, so it may be a new item. */
  strange: boolean;
  /** It keeps a name of its own that is not made from the index. */
  keepsName: boolean;
}

export function itemsOf(list: CountedList): { olds: Item[]; news: Item[] } {
  const columns = list.columns.map((column) => ({ ...column, varying: varyingAttributes(column) }));
  const items = (length: number, side: 'before' | 'after'): Item[] =>
    Array.from({ length }, (_, index) => {
      const traits = columns.flatMap(({ changes, varying }, number) =>
        [...traitsOf(changes.get(index)?.[side] ?? null, varying)].map((trait) => `${number}:${trait}`),
      );
      return { index, traits: new Set(traits) };
    });
  return { olds: items(list.oldLength, 'before'), news: items(list.newLength, 'after') };
}

/** Most attributes are the same in every instance, and so tell no item from another. */
function varyingAttributes({ changes }: Column): string[] {
  const all = [...changes.values()];
  const sides = all.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const first = all.find(({ before }) => before)?.before ?? {};
  const varying = new Set<string>();
  for (const side of sides) for (const name in side) if (side[name] !== first[name]) varying.add(name);
  return [...varying];
}

/** For each new index, the old index of the item that is now there. Null where no item changed place. */
export function align(list: CountedList, olds: Item[], news: Item[]): Map<number, number> | null {
  const index = new TraitIndex(olds);
  const arrivals = arrivalsOf(olds, news, index);
  const origins = new Map<number, number>();
  const used = new Set<number>();
  const place = (to: number, from: number): unknown => used.add(from) && origins.set(to, from);

  let labelled = false;
  for (const { to, clues, strange, keepsName } of arrivals) {
    const unique = clues.filter((trait) => index.count(trait) === 1);
    const hasLabel = unique.some(isLabel);
    if (unique.length === 0 || (!hasLabel && (strange || keepsName))) continue;
    const from = index.holding(clues)[0]?.index;
    if (from === undefined || used.has(from) || !isVacated(list, from)) continue;
    place(to, from);
    labelled ||= hasLabel;
  }
  // Without labels, 10 to 20 beside 20 to 30 is two edits. A list that shrinks, grows or is permuted is not.
  const isPermuted = [...used].every((from) => origins.has(from));
  if (origins.size === 0 || (!labelled && list.oldLength === list.newLength && !isPermuted)) return null;

  const fits = ({ to, clues, strange }: Arrival, from: number): boolean => {
    const traits = olds[from]?.traits;
    return (
      !origins.has(to) &&
      !strange &&
      !used.has(from) &&
      traits !== undefined &&
      clues.every((clue) => traits.has(clue))
    );
  };
  for (const arrival of arrivals) if (fits(arrival, arrival.to)) place(arrival.to, arrival.to);
  // Items that nothing names move with their neighbours.
  for (const step of [-1, 1]) {
    for (const arrival of step < 0 ? arrivals : arrivals.toReversed()) {
      const from = (origins.get(arrival.to + step) ?? NaN) - step;
      if (fits(arrival, from)) place(arrival.to, from);
    }
  }
  for (const { to, keepsName } of arrivals) if (keepsName && !origins.has(to) && !used.has(to)) place(to, to);
  return origins;
}

function arrivalsOf(olds: Item[], news: Item[], index: TraitIndex<Item>): Arrival[] {
  const gains = news.map((item) => missingFrom(olds[item.index]?.traits ?? new Set(), item.traits));
  // What several indexes gain alike is an edit made in the same change.
  const gainers = new TraitIndex(gains.map((gained) => ({ traits: new Set(gained) })));
  return gains.map((gained, to) => {
    const isOwnName = (trait: Trait): boolean =>
      isName(trait) &&
      index.count(trait) === 1 &&
      !countsAs(valueOf(trait), to) &&
      Boolean(news[to]?.traits.has(trait));
    return {
      to,
      clues: gained.filter((trait) => index.count(trait) > 0),
      strange: gained.some((trait) => index.count(trait) === 0 && gainers.count(trait) === 1),
      keepsName: [...(olds[to]?.traits ?? [])].some(isOwnName),
    };
  });
}

function countsAs(name: string, index: number): boolean {
  return (name.match(/\d+/g) ?? []).some((digits) => [index, index + 1].includes(Number(digits)));
}

function isVacated(list: CountedList, index: number): boolean {
  const changes = list.columns.flatMap((column) => column.changes.get(index) ?? []);
  return index >= list.newLength || changes.some(isRewritten);
}
