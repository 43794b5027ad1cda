import { CircleHelp, ShieldQuestion } from "lucide-react";
import { Suspense } from "react";
import { useCan } from "../api/me";
import { Button } from "../ui/Button";
import { Form, Input } from "../ui/fields";
import { lazyPart } from "../ui/lazyPart";
import { Markdown } from "../ui/Markdown";
import { ErrorNote } from "../ui/states";
import { inputText } from "./calls";
import { type QuestionProps, useAnswer } from "./useAnswer";
import "./transcript.css";

const GateCard = lazyPart(() => import("../workflow/GateCard"));

/** Characters that show as nothing, or turn the text around them, could hide a part of what is approved. */
const revealHidden = (text: string) =>
  text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);

/** An open question, approval or gate, with the ways to answer it. */
export function QuestionCard(props: QuestionProps) {
  return <Suspense>{props.question.kind === "gate" ? <GateCard {...props} /> : <AgentQuestion {...props} />}</Suspense>;
}

function AgentQuestion(props: QuestionProps) {
  const { question } = props;
  const { text, setText, answer, choose } = useAnswer(props);
  const approval = question.kind === "approval";

  return (
    <section className="question" aria-label={approval ? "Approval" : "Question"}>
      <strong className="row amber small">
        {approval ? <ShieldQuestion /> : <CircleHelp />}
        {approval ? `${question.subagent ? `Subagent ${question.subagent}` : "The agent"} wants to use ${question.tool}` : "The agent asks"}
      </strong>
      {approval ? (
        <pre className="output" tabIndex={0}>
          {revealHidden(inputText(question.tool, question.input))}
        </pre>
      ) : (
        <div className="question-text" tabIndex={0}>
          <Markdown text={question.text} />
        </div>
      )}
      {useCan("member") ? (
        <>
          {approval && (
            <div className="row wrap">
              <Button look="primary" {...choose("yes")}>
                Allow once
              </Button>
              <Button title={`Allow every use of ${question.tool} in this session`} {...choose("always")}>
                Always allow
              </Button>
              <Button {...choose("no")}>Deny</Button>
            </div>
          )}
          {!approval && question.choices && (
            <div className="choices">
              {question.choices.map((choice, index) => (
                <Button key={choice} {...choose(choice)}>
                  <span className="choice-number" aria-hidden>
                    {index + 1}
                  </span>
                  <bdi>{choice}</bdi>
                </Button>
              ))}
            </div>
          )}
          {/* Enter submits a form of one field even while it has no button. */}
          <Form className="row" onSubmit={() => text.trim() && answer.mutate(approval ? `No: ${text}` : text)}>
            <Input
              aria-label={approval ? "Reason to deny" : "Your answer"}
              placeholder={
                approval ? "Or deny, and say what to do instead" : question.choices ? "Or write another answer" : "Write your answer"
              }
              value={text}
              onChange={(next) => setText(next || undefined)}
            />
            {text.trim() && (
              <Button type="submit" look="primary" busy={answer.isPending}>
                {approval ? "Deny with this" : "Answer"}
              </Button>
            )}
          </Form>
          <ErrorNote error={answer.error} />
        </>
      ) : (
        <p className="muted small">A member has to answer this.</p>
      )}
    </section>
  );
}
