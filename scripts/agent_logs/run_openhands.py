"""Put one request to the OpenHands SDK's default agent, and keep its conversation under the home folder."""

import sys
from pathlib import Path

from openhands.sdk import LLM, Conversation
from openhands.tools.preset.default import get_default_agent

agent = get_default_agent(LLM(model="openai/gpt-4o", api_key="dummy"), cli_mode=True)
conversation = Conversation(agent, workspace=Path.cwd(), persistence_dir=Path.home() / "conversations")
conversation.send_message(sys.argv[1])
conversation.run()
