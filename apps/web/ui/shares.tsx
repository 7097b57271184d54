import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { percentages } from '#contracts/shares';
import { number } from '../text/format.ts';
import type { Tone } from '../text/vocabulary.ts';
import css from './shares.module.css';

interface Share {
  label: ReactNode;
  value: number;
  tone: Tone;
  /** The list of what it counts. */
  to?: string;
}

export function Legend({ of }: { of: Share[] }): ReactNode {
  const shares = percentages(of.map(({ value }) => value));
  return (
    <ul className={css.legend}>
      {of.map(({ label, value, tone, to }, index) => (
        <li key={index} data-tone={tone}>
          {to && value > 0 ? <Link to={to}>{label}</Link> : label}
          <strong>{number(value)}</strong>
          <small>{shares[index]}</small>
        </li>
      ))}
    </ul>
  );
}

/** The parts of a whole, as one bar and in words. */
export function Shares({ of }: { of: Share[] }): ReactNode {
  return (
    <div>
      <div className={css.bar} aria-hidden>
        {of.map(
          ({ value, tone }, index) =>
            value > 0 && <span key={index} data-tone={tone} style={{ flex: value }} />,
        )}
      </div>
      <Legend of={of} />
    </div>
  );
}
