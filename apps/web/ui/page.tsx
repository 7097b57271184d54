import { Group } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { IconChevronRight } from '@tabler/icons-react';
import { Fragment, type ReactNode } from 'react';
import { Link } from 'react-router';
import { Breakable } from './breakable.tsx';
import css from './page.module.css';

interface PageProps {
  title: string;
  /** The pages above this one. */
  trail?: { label: string; to: string }[];
  about?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, trail, about, actions, children }: PageProps): ReactNode {
  useDocumentTitle(`${title} · Driftline`);
  return (
    <div className={css.page}>
      <header className={css.header}>
        <div className={css.heading}>
          {trail && (
            <nav className={css.trail} aria-label="Breadcrumb">
              {trail.map(({ label, to }) => (
                <Fragment key={to}>
                  <Link to={to}>{label}</Link>
                  <IconChevronRight size={13} aria-hidden />
                </Fragment>
              ))}
            </nav>
          )}
          <h1>
            <Breakable>{title}</Breakable>
          </h1>
          {about && <div className={css.about}>{about}</div>}
        </div>
        {actions && <Group gap={8}>{actions}</Group>}
      </header>
      {children}
    </div>
  );
}

/** The main content with a narrow column beside it, or below it on a small screen. */
export function Columns({ aside, children }: { aside: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className={css.columns}>
      <div className={css.column}>{children}</div>
      <div className={css.column}>{aside}</div>
    </div>
  );
}
