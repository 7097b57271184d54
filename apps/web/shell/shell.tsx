import { ActionIcon, Drawer } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { IconMenu2, IconSearch } from '@tabler/icons-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { NavigationType, useLocation, useNavigationType } from 'react-router';
import { useLiveUpdates } from '../api/live.ts';
import { Jump } from './jump.tsx';
import { useShortcuts } from './keyboard.ts';
import { PageRoutes } from './routes.tsx';
import css from './shell.module.css';
import { Brand, Sidebar } from './sidebar.tsx';

export function Shell(): ReactNode {
  const live = useLiveUpdates();
  const [jumping, jump] = useDisclosure();
  const [menuOpen, menu] = useDisclosure();
  const { key } = useLocation();
  const followedLink = useNavigationType() === NavigationType.Push;
  const main = useRef<HTMLElement>(null);
  useShortcuts(jump.open);

  // As a page load would, for the eye and for a screen reader.
  useEffect(() => {
    if (!followedLink) return;
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [key, followedLink]);

  return (
    <div className={css.shell}>
      <a href="#content" className={css.skip}>
        Skip to the content
      </a>
      <aside className={css.side}>
        <Sidebar live={live} onJump={jump.open} />
      </aside>
      <header className={css.top}>
        <ActionIcon variant="subtle" color="gray" size="lg" aria-label="Menu" onClick={menu.open}>
          <IconMenu2 size={20} />
        </ActionIcon>
        <Brand />
        <ActionIcon
          variant="subtle"
          color="gray"
          size="lg"
          ml="auto"
          aria-label="Jump to"
          onClick={jump.open}
        >
          <IconSearch size={18} />
        </ActionIcon>
      </header>
      <Drawer
        opened={menuOpen}
        onClose={menu.close}
        size={260}
        padding={0}
        withCloseButton={false}
        attributes={{ content: { 'aria-label': 'Menu' } }}
      >
        <Sidebar live={live} onJump={jump.open} onLeave={menu.close} />
      </Drawer>
      <main id="content" ref={main} tabIndex={-1}>
        {!live && (
          <output className={css.offline} data-tone="caution">
            Driftline does not answer, so this page may be out of date. Trying again…
          </output>
        )}
        <PageRoutes />
      </main>
      <Jump opened={jumping} close={jump.close} />
    </div>
  );
}
