import type { Report } from '#contracts/report';
import type { Message } from '../alerts/message.ts';
import { headlines, reportDates, reportTitle, whenNoActions } from './phrases.ts';

/** The report in the length of a chat message. */
export function reportMessage(report: Report): Message {
  const team = report.team === null ? '' : `&team=${encodeURIComponent(report.team)}`;
  const path = `/reports?week=${report.week}${team}`;
  const actions = report.actions.map(({ title, why }) => `${title}. ${why}`);
  const figures = headlines(report).map(
    ({ label, value, lastWeek }) => `${label}: ${value} (last week: ${lastWeek})`,
  );
  return {
    kind: 'report',
    news: 'opened',
    severity: 'info',
    title: reportTitle(report),
    sections: [
      {
        title: 'To do this week',
        lines: actions.length > 0 ? actions : [whenNoActions(report)],
        nextStep: null,
        path,
      },
      { title: reportDates(report), lines: figures, nextStep: null, path },
    ],
    footnote: null,
    path,
    digest: false,
    escalated: false,
    subjects: [`report:${report.week}`],
    workspaces: [],
  };
}
