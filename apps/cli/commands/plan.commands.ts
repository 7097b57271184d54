import { InvalidArgumentError, Option, type Command } from 'commander';
import { lazily } from '../lazily.ts';
import { withPlanOptions } from '../plan-options.ts';

function exitCode(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Expected a number, such as 0, 1 or 2.');
  return Number(text);
}

/** The commands that judge one plan. */
export function planCommands(program: Command): void {
  withPlanOptions(program.command('explain'))
    .description('say what changed in one plan, why, and what to do')
    .option('--refresh-only', 'the plan is refresh-only, which Terraform 1.5 does not record')
    .option('--json', 'print one JSON document')
    .addOption(new Option('--moved', 'print only the moved blocks').conflicts(['json', 'stateMv']))
    .addOption(new Option('--state-mv', 'print only the state mv commands').conflicts('json'))
    .addOption(new Option('--brief', 'print one line for each kind of change').conflicts('verbose'))
    .option('--verbose', 'print every finding in full, noise included')
    .action(lazily(() => import('./explain.run.ts'), 'explain'));

  const formats = ['terminal', 'json', 'markdown', 'github'];
  withPlanOptions(program.command('gate'))
    .description('refuse a dangerous plan in CI: exits 0 to pass, 2 to refuse, 1 if it cannot judge')
    .option('--policy <file>', 'rules to add to the built-in ones')
    .option('--environment <name>', "which of the policy's environments applies")
    .option('--workspace <name>', "the workspace's name in Driftline, for holds and the policy")
    .option('--plan-exit-code <code>', 'what the plan command exited with', exitCode)
    .option(
      '--server <url>',
      'a Driftline server whose holds and open drift apply; the token is read from DRIFTLINE_TOKEN',
    )
    .addOption(
      new Option('--format <format>', 'how to print the verdict').choices(formats).default('terminal'),
    )
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
    .option('--verbose', 'on a terminal, print every finding in full')
    .action(lazily(() => import('./gate.run.ts'), 'runGate'));
}
