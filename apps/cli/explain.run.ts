import { analyse } from '#analysis/analyse';
import { printJson } from './output.ts';
import { readPlanInput } from './plan-input.ts';
import type { PlanOptions } from './plan-options.ts';
import { renderResult } from './render-result.ts';

export interface ExplainOptions extends PlanOptions {
  json?: boolean;
  brief?: boolean;
  verbose?: boolean;
}

export async function explain(file: string, options: ExplainOptions): Promise<void> {
  const result = analyse(await readPlanInput(file, options));
  const detail = options.verbose ? 'full' : 'normal';
  if (options.json) printJson(result);
  else process.stdout.write(renderResult(result, options.brief ? 'brief' : detail));
}
