import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { number } from '../text/format.ts';
import css from './figures.module.css';
import { Panel } from './panel.tsx';

export interface Figure {
  label: ReactNode;
  value: number | string;
  note: ReactNode;
  to?: string;
}

/** A few headline numbers in a row. */
export function Figures({ of }: { of: Figure[] }): ReactNode {
  return (
    <Panel>
      <ul className={css.figures}>
        {of.map(({ label, value, note, to }, index) => (
          <li key={index}>
            <span className={css.label}>
              {to ? (
                <Link to={to} className="row-link">
                  {label}
                </Link>
              ) : (
                label
              )}
            </span>
            <span className={css.value}>{typeof value === 'number' ? number(value) : value}</span>
            <p className={css.note}>{note}</p>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
