import { createHmac, timingSafeEqual } from 'node:crypto';
import { z } from 'zod';
import { HcpRefusal, type HcpClient } from './client.ts';

const MAX_MESSAGE_LENGTH = 500;

export const RunTask = z.object({
  access_token: z.string(),
  organization_name: z.string(),
  workspace_name: z.string(),
  workspace_working_directory: z.string().nullish(),
  run_id: z.string(),
  run_message: z.string().nullish(),
  run_created_by: z.string().nullish(),
  is_speculative: z.boolean().nullish(),
  vcs_commit_url: z.string().nullish(),
  plan_json_api_url: z.string().nullish(),
  configuration_version_download_url: z.string().nullish(),
  task_result_callback_url: z.string(),
  capabilities: z.object({ outcomes: z.boolean().nullish() }).nullish(),
});
export type RunTask = z.infer<typeof RunTask>;

export interface TaskResult {
  passed: boolean;
  message: string;
  markdown?: string;
  url?: string;
}

export function isSignedWith(key: string, body: Buffer, signature: string): boolean {
  const expected = createHmac('sha512', key).update(body).digest();
  const given = Buffer.from(signature, 'hex');
  return key !== '' && given.length === expected.length && timingSafeEqual(given, expected);
}

export async function callBack(client: HcpClient, task: RunTask, result: TaskResult): Promise<void> {
  const message = result.message.slice(0, MAX_MESSAGE_LENGTH);
  const data = {
    type: 'task-results',
    attributes: { status: result.passed ? 'passed' : 'failed', message, url: result.url },
  };
  const patch = async (more = {}): Promise<void> => {
    await client.send('PATCH', task.task_result_callback_url, { data: { ...data, ...more } });
  };
  if (!task.capabilities?.outcomes || !result.markdown) return patch();
  const attributes = {
    'outcome-id': 'driftline-gate',
    description: "Driftline's gate",
    body: result.markdown,
  };
  await patch({
    relationships: { outcomes: { data: [{ type: 'task-result-outcomes', attributes }] } },
  }).catch((error: unknown) => {
    // The verdict must arrive even where the server will not take its details.
    if (error instanceof HcpRefusal && error.status === 422) return patch();
    throw error;
  });
}
