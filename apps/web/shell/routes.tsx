import { lazy, Suspense, type ReactNode } from 'react';
import { Navigate, Route, Routes, useLocation } from 'react-router';
import { Page } from '../ui/page.tsx';
import { Loading, NotFound } from '../ui/states.tsx';
import { CrashBoundary } from './crash.tsx';

const PAGES = {
  '/': lazy(() => import('../pages/overview/overview-page.tsx')),
  '/workspaces': lazy(() => import('../pages/workspaces/workspaces-page.tsx')),
  '/workspaces/:id': lazy(() => import('../pages/workspaces/workspace-page.tsx')),
  '/scans/:id': lazy(() => import('../pages/workspaces/scan-page.tsx')),
  '/findings': lazy(() => import('../pages/findings/findings-page.tsx')),
  '/findings/:id': lazy(() => import('../pages/findings/finding-page.tsx')),
  '/providers': lazy(() => import('../pages/providers/providers-page.tsx')),
  '/providers/canaries/:id': lazy(() => import('../pages/providers/canary-page.tsx')),
  '/shifts/:id': lazy(() => import('../pages/providers/shift-page.tsx')),
  '/locks': lazy(() => import('../pages/locks/locks-page.tsx')),
  '/locks/:id': lazy(() => import('../pages/locks/lock-page.tsx')),
  '/anomalies': lazy(() => import('../pages/anomalies/anomalies-page.tsx')),
  '/anomalies/:id': lazy(() => import('../pages/anomalies/anomaly-page.tsx')),
  '/reports/:id?': lazy(() => import('../pages/reports/reports-page.tsx')),
  '/rules': lazy(() => import('../pages/rules/rules-page.tsx')),
  '/audit': lazy(() => import('../pages/system/audit-page.tsx')),
  '/system': lazy(() => import('../pages/system/system-page.tsx')),
};

export function PageRoutes(): ReactNode {
  // The key starts each page afresh, so that one finding's rows never show under another's title.
  return (
    <Suspense fallback={<Loading />}>
      <CrashBoundary key={useLocation().pathname}>
        <Routes>
          {Object.entries(PAGES).map(([path, Content]) => (
            <Route key={path} path={path} element={<Content />} />
          ))}
          <Route path="/shifts" element={<Navigate to="/providers" replace />} />
          <Route path="/providers/holds" element={<Navigate to="/providers?tab=holds" replace />} />
          <Route path="/providers/pins" element={<Navigate to="/providers?tab=pins" replace />} />
          <Route
            path="*"
            element={
              <Page title="No such page">
                <NotFound>Nothing lives at this address.</NotFound>
              </Page>
            }
          />
        </Routes>
      </CrashBoundary>
    </Suspense>
  );
}
