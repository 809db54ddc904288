import { api } from "../api/client";
import { useList, useSettings } from "../api/queries";
import { InstructionsEditor } from "../projects/Editor";
import { Guides } from "../projects/Guides";
import { useIsMember } from "../team/account";
import { None, Section } from "./Section";

export default function Instructions() {
  const isMember = useIsMember();
  const settings = useSettings().data;
  const own = useList("skills", () => api.GET("/api/v1/skills")).data;
  return (
    <>
      <Section
        title="Your instructions"
        about="Every chat follows these, with its project's and the AGENTS.md of its folders. None can grant a permission."
      >
        {settings && (
          <InstructionsEditor
            name="settings"
            saved={settings.instructions ?? ""}
            example="Who you are, and how you like things done."
            onSave={(instructions) => api.PATCH("/api/v1/settings", { body: { instructions } })}
          />
        )}
      </Section>
      {!isMember && (
        <Section
          title="Skills"
          about="The agent sees each one's description, and reads the rest when it needs it. Connected folders can bring more."
        >
          {own?.skills.length === 0 && (
            <None>
              No skills yet. Put each in a folder of its own, with a <code>SKILL.md</code>, under{" "}
              <code className="wrap-anywhere">{own.folder}</code>.
            </None>
          )}
          <Guides label="Skills" guides={own?.skills ?? []} />
        </Section>
      )}
    </>
  );
}
