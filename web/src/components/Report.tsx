import { saveAs } from "../api/downloads";
import { getReport } from "../api/jobs";
import { useLoad } from "../state/useLoad";
import { Button } from "./actions";
import { LoadStatus } from "./notices";

/** The frame is as tall as the report, so that the page has one scroll bar. */
function fitToContent({ currentTarget: frame }: { currentTarget: HTMLIFrameElement }) {
  const content = frame.contentDocument?.documentElement;
  if (!content) return;
  const fit = () => frame.style.setProperty("height", `${content.offsetHeight}px`);
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(content);
}

export function Report({ jobId, title }: { jobId: string; title: string }) {
  const report = useLoad(() => getReport(jobId), [jobId]);
  const html = report.value;
  if (!html || report.error) return <LoadStatus of={report} />;
  return (
    <>
      <iframe title={title} sandbox="allow-same-origin" srcdoc={html} onLoad={fitToContent} />
      <Button action={() => saveAs(`${title}.html`, new Blob([html], { type: "text/html" }))}>
        Download the report
      </Button>
    </>
  );
}
