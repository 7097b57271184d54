import type { Alert } from '#contracts/alert';
import { Severity } from '#contracts/finding';
import { spanInWords } from '#util/time';
import type { Episode } from './episodes.ts';
import { holderInWords } from './words.ts';

export interface StoredEpisode extends Episode {
  id: string;
  releasedBy: string | null;
}

interface Named {
  id: string;
  name: string;
}

function alertOn(
  workspace: Named,
  episode: StoredEpisode,
): Pick<Alert, 'kind' | 'subject' | 'groupKey' | 'workspaceIds' | 'path'> {
  return {
    kind: 'lock',
    subject: `lock:${episode.id}`,
    // Workspaces that share a state share its lock.
    groupKey: `lock:${episode.lockId}:${episode.since.toISOString()}`,
    workspaceIds: [workspace.id],
    path: `/locks/${episode.id}`,
  };
}

export function staleAlert(workspace: Named, episode: StoredEpisode): Alert {
  return {
    ...alertOn(workspace, episode),
    transition: 'opened',
    severity: Severity.parse(Severity.options[episode.severityRank]),
    title: `${workspace.name} has a stale lock, held by ${holderInWords(episode)}`,
    details: episode.evidence,
    nextStep: episode.releasable
      ? `Make sure that its holder has stopped, then release it on its page in Driftline. Its id is ${episode.lockId}.`
      : 'Ask its holder to finish or stop. It cannot be released from outside.',
  };
}

export function clearedAlert(workspace: Named, episode: StoredEpisode): Alert {
  const how = episode.releasedBy ? `was released by ${episode.releasedBy}` : 'is gone';
  return {
    ...alertOn(workspace, episode),
    transition: 'resolved',
    severity: 'info',
    title: `The stale lock of ${workspace.name} ${how}`,
    details: [],
    nextStep: null,
  };
}

/** For the workspace's timeline. */
export function endInWords(episode: StoredEpisode, at: Date): string {
  const lock = `Lock of ${holderInWords(episode)}`;
  const length = spanInWords(at.getTime() - episode.since.getTime());
  return episode.releasedBy
    ? `${lock} released by ${episode.releasedBy} after ${length}`
    : `${lock} gone after ${length}`;
}
