import { IconAlertTriangle, IconCircleCheck, IconInfoCircle, type Icon } from '@tabler/icons-react';
import { Fragment, useState, type ReactNode } from 'react';
import type { Tone } from '../text/vocabulary.ts';
import css from './panel.module.css';

interface PanelProps {
  title?: string;
  hint?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Panel({ title, hint, actions, children }: PanelProps): ReactNode {
  return (
    <section className={css.panel} aria-label={title}>
      {title && (
        <div className={css.header}>
          <h2>{title}</h2>
          {hint && <span className="muted">{hint}</span>}
          {actions && <div className={css.actions}>{actions}</div>}
        </div>
      )}
      {children}
    </section>
  );
}

export function PanelBody({ children }: { children: ReactNode }): ReactNode {
  return <div className={css.body}>{children}</div>;
}

/** Ruled `li` rows that reach a panel's edges. */
export function Rows({ children }: { children: ReactNode }): ReactNode {
  return <ul className={css.rows}>{children}</ul>;
}

/** Values by their labels. One that is missing is left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className={css.facts}>
      {Object.entries(of)
        .filter(([, value]) => Boolean(value) || value === 0)
        .map(([label, value]) => (
          <Fragment key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}

export function Bullets({ of }: { of: string[] }): ReactNode {
  return (
    <ul className={css.bullets}>
      {of.map((line, index) => (
        <li key={index}>{line}</li>
      ))}
    </ul>
  );
}

const CALLOUT_ICONS: Partial<Record<Tone, Icon>> = {
  success: IconCircleCheck,
  info: IconInfoCircle,
  neutral: IconInfoCircle,
};

export function Callout({
  tone,
  title,
  children,
}: {
  tone: Tone;
  title?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  const Shape = CALLOUT_ICONS[tone] ?? IconAlertTriangle;
  return (
    <div className={css.callout} data-tone={tone}>
      <Shape size={17} aria-hidden />
      <div>
        {title && <strong>{title}</strong>}
        {children}
      </div>
    </div>
  );
}

/** One of `Rows`: a heading with its actions, and lines below. */
export function Entry({
  title,
  actions,
  children,
}: {
  title: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <li>
      <div className={css.entry}>
        <div>{title}</div>
        {actions && <div className={css.actions}>{actions}</div>}
      </div>
      {children}
    </li>
  );
}

/** What is inside is neither drawn nor loaded until it is opened. */
export function Fold({
  label,
  startOpen = false,
  children,
}: {
  label: string;
  startOpen?: boolean;
  children: ReactNode;
}): ReactNode {
  const [open, setOpen] = useState(startOpen);
  return (
    <details className={css.fold} open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{label}</summary>
      {open && <div>{children}</div>}
    </details>
  );
}
