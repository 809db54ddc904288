# LangGraph for the team server's benchmark: `install`, or the arguments of langgraph-team.mjs.
. "${0%/*}/lib"
export LANGSMITH_TRACING=false

if [ "$1" = install ]; then
	npm_install langgraph-team @langchain/langgraph@1.7.5 @langchain/langgraph-checkpoint-postgres@1.2.0 \
		@langchain/core@1.5.1 @langchain/openai@1.8.5
	cp "$here/langgraph-team.mjs" "$KIT_CACHE/langgraph-team"
else
	exec node "$KIT_CACHE/langgraph-team/langgraph-team.mjs" "$@"
fi
