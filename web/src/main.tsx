import { render } from "preact";
import { App } from "./screens/App";
import { watchForInvitations } from "./state/joining";
import { startOutbox } from "./state/outbox";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/components.css";
import "./styles/labeling.css";
import "./styles/team.css";
import "./styles/progress.css";
import "./styles/starting.css";

startOutbox();
watchForInvitations();
render(<App />, document.body);
