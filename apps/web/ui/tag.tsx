import type { Icon } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { Tone } from '../text/vocabulary.ts';
import css from './tag.module.css';

/** How a state is shown. Each has its own words and shape, so that colour is never the only sign. */
export interface Look {
  label: string;
  tone: Tone;
  icon: Icon;
}

export function Tag({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span className={css.tag} data-tone={tone}>
      {children}
    </span>
  );
}

export function Mark({ label, tone, icon: Shape }: Look): ReactNode {
  return (
    <span className={css.mark} data-tone={tone}>
      <Shape size={15} aria-hidden />
      {label}
    </span>
  );
}

/** A mark that stands out, for beside a page's title. */
export function Badge({ label, tone, icon: Shape }: Look): ReactNode {
  return (
    <Tag tone={tone}>
      <Shape size={13} aria-hidden />
      {label}
    </Tag>
  );
}
