import { Closing, HoldChange, NewHold, type Hold } from '#contracts/hold';
import { describeHold } from '#features/providers/holds/holds';
import { utcMinute } from '#util/wording';
import { activeHolds, changeHold, placeHold, releaseHold } from '#features/providers/holds/store';
import { checked, operatorName, timeFrom, withDatabase } from '../operator.ts';
import { printJson } from '../output.ts';
import { section } from '../render-sweep.ts';

export interface PlaceFlags {
  owner: string;
  reason: string;
  reconvene: string;
  provider?: string;
  at?: string;
  workspace?: string[];
  json: boolean;
}

function render(hold: Hold): string {
  const when = `${hold.overdue ? 'Review was due' : 'Review by'} ${utcMinute(hold.reconveneAt)}.`;
  return section(`Hold ${hold.id}:`, describeHold(hold), [hold.reason, `Owner: ${hold.owner}. ${when}`]);
}

export async function list({ json }: { json: boolean }): Promise<void> {
  const holds = await withDatabase(activeHolds);
  if (json) printJson({ holds });
  else process.stdout.write(holds.map(render).join('') || 'No hold is active.\n');
}

export async function place({ reconvene, at, workspace, json, ...rest }: PlaceFlags): Promise<void> {
  const reconveneAt = timeFrom(reconvene, '--reconvene');
  const wanted = checked(NewHold, { ...rest, version: at, workspaces: workspace, reconveneAt });
  const hold = await withDatabase((db) => placeHold(db, wanted, operatorName()));
  if (json) printJson(hold);
  else process.stdout.write(render(hold));
}

export async function change(id: string, { owner, reconvene }: Partial<PlaceFlags>): Promise<void> {
  const wanted = checked(HoldChange, { owner, reconveneAt: reconvene && timeFrom(reconvene, '--reconvene') });
  process.stdout.write(render(await withDatabase((db) => changeHold(db, id, wanted, operatorName()))));
}

export async function release(id: string, flags: { note: string }): Promise<void> {
  const { note } = checked(Closing, flags);
  await withDatabase((db) => releaseHold(db, id, note, operatorName()));
  console.log(`Hold ${id} is released.`);
}
