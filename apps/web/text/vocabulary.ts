import type { Harm, NextApply } from '#contracts/finding';
import type { Hold } from '#contracts/hold';
import type { Freshness } from '#contracts/workspace';

import { providerName, someOf } from './format.ts';

export type Tone = 'danger' | 'warning' | 'caution' | 'success' | 'info' | 'doubt' | 'neutral';

export const NEXT_APPLY: Record<NextApply, { label: string; outcome: string; sentence: string; tone: Tone }> =
  {
    destroys: {
      label: 'Destroys',
      outcome: 'Will be destroyed',
      sentence: 'The next apply destroys this resource.',
      tone: 'danger',
    },
    replaces: {
      label: 'Replaces',
      outcome: 'Will be replaced',
      sentence: 'The next apply destroys this resource and creates it again.',
      tone: 'danger',
    },
    creates: {
      label: 'Creates',
      outcome: 'Will be created',
      sentence: 'The next apply creates this resource.',
      tone: 'info',
    },
    updates: {
      label: 'Updates',
      outcome: 'Will be updated',
      sentence: 'The next apply updates this resource in place.',
      tone: 'neutral',
    },
    leaves: {
      label: 'Leaves',
      outcome: 'Left as it is',
      sentence: 'The next apply leaves this resource as it is.',
      tone: 'neutral',
    },
    unknown: {
      label: 'Unknown',
      outcome: 'Effect unknown',
      sentence: 'What the next apply does is not known.',
      tone: 'doubt',
    },
  };

export const FRESHNESS: Record<Freshness, { label: string; tone: Tone }> = {
  lastHour: { label: 'Checked in the last hour', tone: 'success' },
  lastDay: { label: 'Checked in the last day', tone: 'info' },
  older: { label: 'Checked longer ago', tone: 'caution' },
  never: { label: 'Never checked', tone: 'doubt' },
};

export const HARMS: Record<Harm, string> = {
  'data-loss': 'Data loss risk',
  traffic: 'Traffic risk',
  exposure: 'Exposure risk',
};

export function holdScope({ provider, version, workspaces }: Hold): string {
  const where = someOf(workspaces) || 'every workspace';
  return provider ? `${providerName(provider)} ${version ?? 'at any version'} in ${where}` : where;
}
