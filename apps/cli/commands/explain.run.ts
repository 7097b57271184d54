import { analyseContext } from '#analysis/analyse';
import { createContext } from '#analysis/context';
import { movedFile, stateMvScript } from '#analysis/moves/print';
import { printJson } from '../output.ts';
import { readPlanInput } from '../plan-input.ts';
import type { PlanOptions } from '../plan-options.ts';
import { printable, renderResult } from '../render-result.ts';

export interface ExplainOptions extends PlanOptions {
  json?: boolean;
  moved?: boolean;
  stateMv?: boolean;
  brief?: boolean;
  verbose?: boolean;
}

export async function explain(file: string, options: ExplainOptions): Promise<void> {
  const context = createContext(await readPlanInput(file, options));
  const result = analyseContext(context);
  if (options.json) return printJson(result);
  if (options.moved || options.stateMv) {
    if (result.message) console.error(`driftline: warning: ${printable(result.message)}`);
    const isTofu = context.subjects.some(({ provider }) => provider.startsWith('registry.opentofu.org/'));
    const engine = isTofu ? 'tofu' : 'terraform';
    process.stdout.write(options.moved ? movedFile(context, result) : stateMvScript(context, result, engine));
    return;
  }
  const detail = options.verbose ? 'full' : 'normal';
  process.stdout.write(renderResult(result, options.brief ? 'brief' : detail));
}
