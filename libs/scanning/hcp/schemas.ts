import { changedResources } from '#formats/plan/changed';
import { parseSchemas } from '#formats/schema/document';
import type { Schemas } from '#formats/schema/schema';
import { messageOf } from '#util/errors';
import type { Attempt } from '../attempt.ts';
import type { Remote, RemotePlan } from './plans.ts';

/** The schemas of the types that a plan changes, which HCP keeps beside the plan. Null where it does not give them. */
export async function remoteSchemas(
  { client }: Remote,
  { plan, path }: RemotePlan,
  { signal, log }: Attempt,
): Promise<Schemas | null> {
  const types = changedResources(plan);
  if (types.length === 0) return new Map();
  try {
    const json = await client.download(`${path}/json-schema`);
    return parseSchemas(json?.toString() ?? '', 'What HCP Terraform gave', types);
  } catch (error) {
    signal.throwIfAborted();
    log.write(`warning: Judging the plan without the providers' schemas: ${messageOf(error)}`);
    return null;
  }
}
