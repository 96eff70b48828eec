//! Routes each message to the module that handles it.

use std::sync::Arc;

use lsp_types::*;
use serde::Deserialize;
use serde_json::Value;
use tower_lsp::jsonrpc::Result;
use tower_lsp::{ClientSocket, LanguageServer, LspService};

use crate::editor::Editor;
use crate::options::{Options, Plugin};
use crate::protocol::{self, StepParams, Target, UriParams};
use crate::requests::*;
use crate::server::{Server, failed};
use crate::transport::Outbox;
use crate::{capabilities, commands, progress, uri};

pub struct Backend(Arc<Server>);

pub fn service(outbox: Outbox) -> (LspService<Backend>, ClientSocket) {
    LspService::build(|client| Backend(Server::new(Editor::new(client, outbox))))
        .custom_method("workspace/textDocumentContent", Backend::content)
        .custom_method("trajlint/runs", Backend::runs)
        .custom_method("trajlint/recentRuns", Backend::recent_runs)
        .custom_method("trajlint/counterpart", Backend::counterpart)
        .custom_method("trajlint/step", Backend::step)
        .custom_method("trajlint/chain", Backend::chain)
        .custom_method("trajlint/incidents", Backend::incidents)
        .custom_method("trajlint/compare", Backend::compare)
        .custom_method("trajlint/flow", Backend::flow)
        .custom_method("trajlint/blame", Backend::blame)
        .custom_method("trajlint/search", Backend::search)
        .custom_method("trajlint/hit", Backend::hit)
        .custom_method("trajlint/changes", Backend::changes)
        .custom_method("trajlint/files", Backend::files)
        .custom_method("trajlint/file", Backend::file)
        .custom_method("trajlint/watch", Backend::watch)
        .custom_method("trajlint/unwatch", Backend::unwatch)
        .custom_method("window/workDoneProgress/cancel", Backend::cancel_progress)
        .finish()
}

impl Backend {
    /// Takes the parameters of `initialize`. A fault in the user's settings costs the plugin none of its features.
    pub fn introduce(&self, params: &Value) {
        let given = &params["initializationOptions"];
        let settings = self.read_settings(&given["settings"]).unwrap_or_default();
        let plugin = Plugin { settings, ..self.read_settings(given).unwrap_or_default() };
        self.0.editor.change_options(|options| *options = Options::new(params, plugin));
    }

    fn read_settings<'a, T: Deserialize<'a>>(&self, value: &'a Value) -> Option<T> {
        let complain = |error: &_| {
            self.0.editor.show_message(MessageType::WARNING, &format!("Invalid trajlint settings: {error}"))
        };
        Option::deserialize(value).inspect_err(complain).ok()?
    }

    async fn content(&self, params: UriParams) -> Result<protocol::Content> {
        content::content(&self.0, params.uri).await.map_err(failed)
    }

    async fn runs(&self, params: UriParams) -> Result<Vec<protocol::Run>> {
        runs::of_log(&self.0, params.uri).await.map_err(failed)
    }

    async fn recent_runs(&self, params: runs::RecentParams) -> Result<Vec<protocol::Run>> {
        runs::recent(&self.0, params).await.map_err(failed)
    }

    async fn counterpart(&self, target: Target) -> Result<Location> {
        places::counterpart(&self.0, target).await.map_err(failed)
    }

    async fn step(&self, params: StepParams) -> Result<Option<Location>> {
        places::step(&self.0, params).await.map_err(failed)
    }

    async fn incidents(&self, target: Target) -> Result<Vec<protocol::Incident>> {
        self.0.with_run(&target, |view| Ok(crate::requests::incidents::list(view))).await.map_err(failed)
    }

    async fn chain(&self, target: Target) -> Result<Vec<protocol::ChainLink>> {
        self.0.with_run(&target, |view| Ok(places::chain(view))).await.map_err(failed)
    }

    async fn compare(&self, params: comparison::Params) -> Result<UriParams> {
        comparison::address(&self.0, params).await.map_err(failed)
    }

    async fn flow(&self, target: Target) -> Result<protocol::FlowPage> {
        self.0.with_run(&target, |view| Ok(runs::flow(view))).await.map_err(failed)
    }

    async fn blame(&self, params: blame::Params) -> Result<Option<blame::Blame>> {
        blame::blame(&self.0, params).await.map_err(failed)
    }

    async fn search(&self, params: search::Params) -> Result<search::Hits> {
        search::search(&self.0, params).await.map_err(failed)
    }

    async fn hit(&self, place: search::Place) -> Result<Location> {
        search::locate(&self.0, place).await.map_err(failed)
    }

    async fn changes(&self, past::ChangesParams { target, scope }: past::ChangesParams) -> Result<past::Changes> {
        self.0.with_run(&target, move |view| past::changes(view, target.position, scope)).await.map_err(failed)
    }

    async fn files(&self, target: Target) -> Result<Vec<String>> {
        self.0.with_run(&target, |view| Ok(past::files(view))).await.map_err(failed)
    }

    async fn file(&self, past::FileParams { target, name }: past::FileParams) -> Result<past::File> {
        self.0.with_run(&target, move |view| past::file(view, target.position, &name)).await.map_err(failed)
    }

    async fn watch(&self, params: UriParams) {
        self.0.set_watched(&params.uri, true);
    }

    async fn unwatch(&self, params: UriParams) {
        self.0.set_watched(&params.uri, false);
    }

    async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        progress::cancel(&self.0, &params.token);
    }

    async fn at<T: Send + 'static>(
        &self,
        TextDocumentPositionParams { text_document, position }: TextDocumentPositionParams,
        handler: impl FnOnce(crate::cursor::Cursor) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.0.answer(text_document.uri, Some(position), move |document| handler(document.cursor(position)?)).await
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, _: InitializeParams) -> Result<InitializeResult> {
        self.0.watch_disk();
        Ok(InitializeResult {
            capabilities: capabilities::of_server(&self.0.editor.options()),
            server_info: Some(ServerInfo { name: "trajlint".into(), version: Some(env!("CARGO_PKG_VERSION").into()) }),
        })
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.0.open(params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.0.change(params);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.0.close(&params.text_document.uri);
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        // Editors send their settings again just after the start, while the first log is being analysed.
        let is_new = |settings: &_| *settings != self.0.editor.options().plugin.settings;
        if let Some(settings) = self.read_settings(&params.settings["trajlint"]).filter(is_new) {
            self.0.editor.change_options(|options| options.plugin.settings = settings);
            self.0.analyse_again(|_| true);
            self.0.editor.refresh();
        }
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let [added, removed] = [params.event.added, params.event.removed]
            .map(|folders| folders.iter().filter_map(|folder| uri::file_path(&folder.uri)).collect::<Vec<_>>());
        self.0.editor.change_options(|options| {
            options.folders.retain(|folder| !removed.contains(folder));
            options.folders.extend(added);
        });
        self.0.analyse_again(|_| true);
    }

    async fn diagnostic(&self, params: DocumentDiagnosticParams) -> Result<DocumentDiagnosticReportResult> {
        let items = self.0.answer(params.text_document.uri, None, |document| Some(diagnostics::all(document))).await?;
        Ok(diagnostics::report(items.unwrap_or_default()))
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.at(params.text_document_position_params, hover::hover).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let place = params.text_document_position_params;
        let document = place.text_document.uri.clone();
        if let Some(transcripts) = uri::compared(&document) {
            let step = comparison::definition(&self.0, transcripts, place.position).await.map_err(failed)?;
            return Ok(step.map(|step| vec![step].into()));
        }
        match self.at(place, definition::definition).await? {
            None => Ok(verifier::definition(&self.0, &document).await.map(|step| vec![step].into())),
            found => Ok(found),
        }
    }

    async fn semantic_tokens_full(&self, params: SemanticTokensParams) -> Result<Option<SemanticTokensResult>> {
        Ok(self.0.answer(params.text_document.uri, None, styles::tokens).await?.map(Into::into))
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.at(params.text_document_position, move |cursor| references::references(cursor, params.context)).await
    }

    async fn prepare_call_hierarchy(
        &self,
        params: CallHierarchyPrepareParams,
    ) -> Result<Option<Vec<CallHierarchyItem>>> {
        self.at(params.text_document_position_params, call_hierarchy::prepare).await
    }

    async fn incoming_calls(
        &self,
        params: CallHierarchyIncomingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
        Ok(call_hierarchy::causes(&self.0, params.item).await.ok())
    }

    async fn outgoing_calls(
        &self,
        params: CallHierarchyOutgoingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
        Ok(call_hierarchy::effects(&self.0, params.item).await.ok())
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        self.0.answer(params.text_document.uri, None, |document| Some(outline::outline(document))).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<Vec<SymbolInformation>>> {
        workspace_symbols::search(&self.0, params.query).await.map(Some).map_err(failed)
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.0.answer(params.text_document.uri, None, |document| Some(folding::folds(document))).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.0.answer(params.text_document.uri, None, move |document| inlay_hints::hints(document, params.range)).await
    }

    async fn inlay_hint_resolve(&self, hint: InlayHint) -> Result<InlayHint> {
        let Some(place) = inlay_hints::place(&hint) else { return Ok(hint) };
        Ok(InlayHint { tooltip: self.at(place, inlay_hints::tooltip).await?, ..hint })
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        self.0.answer(params.text_document.uri, None, |document| Some(links::links(document))).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.0.answer(params.text_document.uri, None, code_lens::lenses).await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let (server, uri) = (self.0.clone(), params.text_document.uri.clone());
        self.0.answer(uri, None, move |document| Some(code_actions::actions(&server, document, &params))).await
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        code_actions::resolve(&self.0, action).await.map_err(failed)
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        commands::execute(&self.0, params).await.map(|()| None).map_err(failed)
    }
}
