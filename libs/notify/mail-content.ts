import { captionOf, type Message, type Section } from '#features/alerts/message';
import { reportFileName } from '#features/reports/formats';
import { reportMail } from '#features/reports/html';
import { markup, type Markup } from '#features/reports/markup';
import { renderReport } from './report-file.ts';
import type { Envelope } from './sender.ts';

interface MailContent {
  subject: string;
  text: string;
  html: string;
  attachments?: { filename: string; content: string }[];
}

function sectionText(section: Section, base: string): string {
  const { title, lines, nextStep, path } = section;
  return [
    title,
    captionOf(section),
    ...lines.map((line) => `- ${line}`),
    nextStep && `Next: ${nextStep}`,
    title && base + path,
  ]
    .filter(Boolean)
    .join('\n');
}

function messageText({ title, sections, footnote, path }: Message, base: string): string {
  return [
    title,
    ...sections.map((section) => sectionText(section, base)),
    footnote,
    `Open in Driftline: ${base}${path}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function sectionHtml(section: Section, base: string): Markup {
  const { title, lines, nextStep, path } = section;
  const caption = captionOf(section);
  return markup`
    ${title && markup`<h3 style="font-size:15px;margin:20px 0 0"><a href="${base + path}">${title}</a></h3>`}
    ${caption && markup`<p style="color:#5d6373;margin:4px 0">${caption}</p>`}
    <ul style="padding-left:20px">${lines.map((line) => markup`<li>${line}</li>`)}</ul>
    ${nextStep && markup`<p><b>Next:</b> ${nextStep}</p>`}`;
}

export async function mailContent({ message, report, dashboardUrl }: Envelope): Promise<MailContent> {
  const { title, sections, footnote, path, news, severity } = message;
  const text = messageText(message, dashboardUrl);
  if (report) {
    const page = await renderReport(report, 'html', dashboardUrl);
    return {
      subject: title,
      // The report's tables of links cannot be read as plain text.
      text: `${text}\n\nThe whole report is attached.`,
      html: reportMail(report, dashboardUrl),
      attachments: [{ filename: reportFileName(report, 'html'), content: page }],
    };
  }
  return {
    subject: `[Driftline${news === 'resolved' ? '' : `, ${severity}`}] ${title}`,
    text,
    html: markup`<div style="font:14px/1.5 Helvetica,Arial,sans-serif;max-width:680px;overflow-wrap:anywhere">
      <h2 style="font-size:18px">${title}</h2>
      ${sections.map((section) => sectionHtml(section, dashboardUrl))}
      ${footnote && markup`<p>${footnote}</p>`}
      <p><a href="${dashboardUrl + path}">Open in Driftline</a></p></div>`.text,
  };
}
