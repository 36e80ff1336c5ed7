// Finds the group of a request. It reads the target as it was sent, because nginx's own view has
// %2F decoded and dot segments resolved, and leaves the query encoded.

const NAMED = /^\/v1\/(?:arrays|groups)\/([^/?]*)/;
const QUERIED = /^\/(?:v1\/(?:arrays|copy|groups|snapshot|status)|metrics)(?:\?|$)/;
const GROUP_KEY = /[?&]group=([^&]*)/;

// One spelling for each group, so that it has one hash. No group is called ":".
function spell(group) {
    return encodeURIComponent(group || ":");
}

function find(target) {
    const named = NAMED.exec(target);
    if (named) {
        const name = decodeURIComponent(named[1]);
        return spell(target.startsWith("/v1/groups") ? name : /^(?:([^:]*):)?/.exec(name)[1]);
    }
    if (!QUERIED.test(target))
        return "@any";
    const given = GROUP_KEY.exec(target);
    if (given)
        return spell(decodeURIComponent(given[1].replace(/\+/g, " ")));
    return target.startsWith("/v1/copy") ? spell("") : "@missing";
}

// Returns the group, percent-encoded, or a word with an @ that says why there is none.
function of(request) {
    try {
        return find(request.rawVariables.request_uri.toString());
    } catch (error) {
        return "@malformed";
    }
}

export default {of};
