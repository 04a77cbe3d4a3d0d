import { createRootRoute, createRoute, createRouter, lazyRouteComponent } from '@tanstack/react-router';
import { ConversationPage } from './conversation/conversation-page.tsx';
import { RoomPage } from './rooms/room-page.tsx';
import { LoginPage } from './session/login-page.tsx';
import { SessionGate } from './session/session-gate.tsx';
import { Crashed, NotFound } from './shell/dead-ends.tsx';
import { HomePage } from './shell/home-page.tsx';
import { Loading } from './ui/spinner.tsx';

export function createAppRouter() {
  const root = createRootRoute();
  const login = createRoute({ getParentRoute: () => root, path: '/login', component: LoginPage });
  const invite = createRoute({
    getParentRoute: () => root,
    path: '/invite',
    component: lazyRouteComponent(() => import('./session/invitation-page.tsx'), 'InvitationPage'),
  });
  const reset = createRoute({
    getParentRoute: () => root,
    path: '/reset',
    component: lazyRouteComponent(() => import('./session/reset-page.tsx'), 'ResetPage'),
  });
  const app = createRoute({ getParentRoute: () => root, id: 'app', component: SessionGate });
  const getParentRoute = () => app;
  const JoinPage = lazyRouteComponent(() => import('./devices/join-page.tsx'), 'JoinPage');
  const pages = [
    createRoute({ getParentRoute, path: '/', component: HomePage }),
    createRoute({ getParentRoute, path: '/rooms/$room', component: RoomPage, remountDeps: ({ params }) => params }),
    createRoute({ getParentRoute, path: '/rooms/$room/$conversation', component: ConversationPage }),
    createRoute({
      getParentRoute,
      path: '/welcome',
      component: lazyRouteComponent(() => import('./agents/welcome-page.tsx'), 'WelcomePage'),
    }),
    createRoute({
      getParentRoute,
      path: '/inbox',
      component: lazyRouteComponent(() => import('./inbox/inbox-page.tsx'), 'InboxPage'),
    }),
    createRoute({
      getParentRoute,
      path: '/inbox/$item',
      component: lazyRouteComponent(() => import('./inbox/item-page.tsx'), 'ItemPage'),
    }),
    createRoute({
      getParentRoute,
      path: '/usage',
      component: lazyRouteComponent(() => import('./usage/usage-page.tsx'), 'UsagePage'),
    }),
    createRoute({
      getParentRoute,
      path: '/audit',
      component: lazyRouteComponent(() => import('./audit/audit-page.tsx'), 'AuditPage'),
    }),
    createRoute({
      getParentRoute,
      path: '/agents',
      component: lazyRouteComponent(() => import('./agents/agents-page.tsx'), 'AgentsPage'),
    }),
    createRoute({
      getParentRoute,
      path: '/settings',
      component: lazyRouteComponent(() => import('./settings/settings-page.tsx'), 'SettingsPage'),
    }),
    createRoute({
      getParentRoute,
      path: '/overview',
      component: lazyRouteComponent(() => import('./overview/overview-page.tsx'), 'OverviewPage'),
    }),
    createRoute({
      getParentRoute,
      path: '/search',
      component: lazyRouteComponent(() => import('./search/search-page.tsx'), 'SearchPage'),
    }),
    createRoute({
      getParentRoute,
      path: '/files/$',
      component: lazyRouteComponent(() => import('./files/files-page.tsx'), 'FilesPage'),
    }),
    createRoute({
      getParentRoute,
      path: '/decisions',
      component: lazyRouteComponent(() => import('./decisions/decisions-page.tsx'), 'DecisionsPage'),
    }),
    createRoute({
      getParentRoute,
      path: '/schedules',
      component: lazyRouteComponent(() => import('./schedules/schedules-page.tsx'), 'SchedulesPage'),
    }),
    createRoute({
      getParentRoute,
      path: '/people',
      component: lazyRouteComponent(() => import('./people/people-page.tsx'), 'PeoplePage'),
    }),
    createRoute({
      getParentRoute,
      path: '/tasks',
      component: lazyRouteComponent(() => import('./tasks/board-page.tsx'), 'BoardPage'),
    }),
    createRoute({
      getParentRoute,
      path: '/tasks/$task',
      component: lazyRouteComponent(() => import('./tasks/task-page.tsx'), 'TaskPage'),
      remountDeps: ({ params }) => params,
    }),
    createRoute({
      getParentRoute,
      path: '/terminals',
      validateSearch: (search): { device?: string; terminal?: string } => search,
      component: lazyRouteComponent(() => import('./terminals/terminals-page.tsx'), 'TerminalsPage'),
    }),
    createRoute({
      getParentRoute,
      path: '/sessions/$device',
      component: lazyRouteComponent(() => import('./history/sessions-page.tsx'), 'SessionsPage'),
    }),
    createRoute({
      getParentRoute,
      path: '/sessions/$device/$session',
      component: lazyRouteComponent(() => import('./history/session-page.tsx'), 'SessionPage'),
      remountDeps: ({ params }) => params,
    }),
    createRoute({
      getParentRoute,
      path: '/network',
      component: lazyRouteComponent(() => import('./network/network-page.tsx'), 'NetworkPage'),
    }),
    createRoute({ getParentRoute, path: '/join', component: JoinPage }),
    createRoute({ getParentRoute, path: '/join/$code', component: JoinPage }),
    createRoute({ getParentRoute, path: '$', component: NotFound }),
  ] as const;
  return createRouter({
    routeTree: root.addChildren([login, invite, reset, app.addChildren(pages)]),
    defaultPreload: 'intent',
    defaultPendingComponent: () => <Loading />,
    defaultPendingMinMs: 0,
    defaultErrorComponent: Crashed,
  });
}

declare module '@tanstack/react-router' {
  interface Register {
    router: ReturnType<typeof createAppRouter>;
  }
}
