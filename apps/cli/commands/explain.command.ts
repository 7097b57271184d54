import { Option, type Command } from 'commander';
import type { ExplainOptions } from './explain.run.ts';
import { withPlanOptions } from '../plan-options.ts';

export function explainCommand(program: Command): void {
  withPlanOptions(program.command('explain'))
    .description('Say what changed in one plan, why, and what to do')
    .option('--refresh-only', 'the plan is refresh-only, which Terraform 1.5 does not record')
    .option('--json', 'print one JSON document')
    .addOption(new Option('--moved', 'print only the moved blocks').conflicts(['json', 'stateMv']))
    .addOption(new Option('--state-mv', 'print only the state mv commands').conflicts('json'))
    .addOption(new Option('--brief', 'print one line for each kind of change').conflicts('verbose'))
    .option('--verbose', 'print every finding in full, noise included')
    .action(async (plan: string, options: ExplainOptions) =>
      (await import('./explain.run.ts')).explain(plan, options),
    );
}
