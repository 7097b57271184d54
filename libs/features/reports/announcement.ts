import type { Report } from '#contracts/report';
import { reportPath } from '#contracts/report-links';
import type { Message } from '#features/alerts/message';
import { headlines, reportDates, reportTitle, whenNoActions } from './phrases.ts';

/** The report in the length of a chat message. */
export function reportMessage(report: Report): Message {
  const path = reportPath(report);
  const actions = report.actions.map(({ title, why, path: place }, index) => ({
    title: `${index + 1}. ${title}`,
    lines: [why],
    nextStep: null,
    path: place,
  }));
  const nothing = { title: null, lines: [whenNoActions(report)], nextStep: null, path };
  const figures = headlines(report).map(({ label, value, lastWeek, path: list }) => {
    const title = `${label}: ${value}${lastWeek ? ` (last week: ${lastWeek.value})` : ''}`;
    return { title, lines: [], nextStep: null, path: list ?? path };
  });
  return {
    kind: 'report',
    news: 'opened',
    severity: 'info',
    title: reportTitle(report),
    sections: [...(actions.length > 0 ? actions : [nothing]), ...(report.watched ? figures : [])],
    footnote: reportDates(report),
    path,
    digest: false,
    escalated: false,
    subjects: [`report:${report.week}`],
    workspaces: [],
  };
}
