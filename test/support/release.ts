import type { Daemon } from './daemon.ts';

/** For each list, fields that neither the clock nor a later release may change. */
const LASTING = {
  workspaces: ['id', 'name', 'status', 'reason', 'account', 'lastScanAt'],
  scans: ['id', 'workspace', 'status', 'startedAt'],
  'findings?state=all': ['id', 'workspace', 'address', 'cause', 'confidence', 'attributes', 'assignee'],
  shifts: ['id', 'provider', 'from', 'to', 'affected', 'unaffected'],
  'providers/canaries': ['id', 'provider', 'version'],
  'providers/holds': ['id', 'owner', 'reason', 'reconveneAt'],
  'providers/pins': ['id', 'version', 'link', 'reviewAt'],
  'locks/episodes': ['id', 'workspace', 'who', 'operation'],
  anomalies: ['id', 'kind', 'severity'],
  rules: ['id', 'attributes', 'reason', 'expiresAt'],
  audit: ['id', 'actor', 'action', 'subject'],
};

export async function storedFacts(daemon: Daemon) {
  const facts: Record<string, object[]> = {};
  for (const [list, fields] of Object.entries(LASTING)) {
    const { items } = await daemon.get(list);
    facts[list] = items.map((item: any) => Object.fromEntries(fields.map((field) => [field, item[field]])));
  }
  return facts;
}
