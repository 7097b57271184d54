// How many drifts get a patch after which the user's own plan is empty. Usage: tsx bench/fix-estates.ts [--show] [NAME...]
import { readdirSync } from 'node:fs';
import { ESTATES, FixEstate } from '#test/fix-estates';
import { startMoto } from '#test/lab';
import { countRequests } from './support/cost.ts';

const names = process.argv.slice(2).filter((name) => name !== '--show');
for (const name of names.length > 0
  ? names
  : readdirSync(ESTATES).filter((one) => !['adoption', 'reverts'].includes(one))) {
  const moto = await startMoto();
  try {
    const counter = await countRequests(moto.endpoint);
    const { drifts, missed, disturbed, open, result, requests, plans } = await new FixEstate(
      name,
      counter.endpoint,
    ).score(() => counter.requests);
    if (process.argv.includes('--show')) console.log(`${result.log}\n${result.patch}`);
    console.log(
      `${name}: ${drifts.length - missed.length} of ${drifts.length} drifts fixed; ${disturbed.length} other resources changed`,
    );
    console.log(
      `  ${plans} plans for each workspace, and ${requests.fix} cloud calls, where one plan of each makes ${requests.plan}`,
    );
    for (const { workspace, address } of [...missed, ...disturbed]) console.log(`  ${workspace} ${address}`);
    for (const finding of open) console.log(`  still open: ${finding}`);
  } finally {
    await moto.stop();
  }
}
