import { InvalidArgumentError, type Command } from 'commander';
import { withFleetPath, withWorkspaceOption } from '../fleet-options.ts';
import { lazily } from '../lazily.ts';

const list = (text: string, earlier: string[] = []): string[] => [...earlier, ...text.split(',')];

function count(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It takes a whole number above 0.');
}

function withScope(command: Command): Command {
  return withWorkspaceOption(command)
    .option('--team <names>', "only these teams' workspaces", list)
    .option('--account <names>', 'only those in these accounts', list)
    .option('--environment <names>', 'only those in these environments', list)
    .option('--server <url>', "use a daemon's API, with the token in DRIFTLINE_TOKEN");
}

function withSelection(command: Command): Command {
  return withScope(command)
    .argument(
      '[ids...]',
      'findings, as "driftline findings" numbers them; or a path, for the options that select',
    )
    .option('--address <address>', 'only the findings at or inside this address; * stands for any text')
    .option('--note <text>', 'add a comment')
    .option('--undo', 'take it back', false)
    .option('--json', 'print one JSON document', false);
}

/** The commands that read and triage stored results. */
export function resultCommands(program: Command): void {
  withScope(withFleetPath(program.command('status')))
    .description(
      "show the last scans' results; exits 2 if any is drifted or pending, and 1 if any is unknown",
    )
    .option('--all', 'list clean workspaces too, and all of a long list', false)
    .action(lazily(() => import('./status.run.ts'), 'runStatus'));

  withScope(withFleetPath(program.command('findings')))
    .description(
      'list the findings to act on, the worst first; exits 2 if there are any, and 1 if a workspace is unknown',
    )
    .option('--severity <level>', 'only this severity and worse')
    .option('--cause <causes>', 'only these causes', list)
    .option('--harm <kinds>', 'only data-loss, traffic or exposure', list)
    .option('--since <time>', 'only those first seen since a date, or within a duration such as 24h')
    .option('--until <time>', 'only those first seen before then')
    .option('--all', 'list noise, followers, and what is snoozed or ignored too', false)
    .option('--resolved', 'list those that have ended instead', false)
    .option('--limit <count>', 'list at most this many; by default 100, or all with --json', count)
    .action(lazily(() => import('./findings.run.ts'), 'runFindings'));

  withSelection(program.command('ack'))
    .description('acknowledge findings, which ends their reminders')
    .action(lazily(() => import('./triage.run.ts'), 'runAck'));

  withSelection(program.command('snooze'))
    .description('silence findings for a time, or until they get worse')
    .option('--for <duration>', 'such as 4h or 7d; by default, 24h')
    .option('--until <date>', 'such as 2027-03-01')
    .action(lazily(() => import('./triage.run.ts'), 'runSnooze'));
}
