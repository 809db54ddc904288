package api

import (
	"context"
	"errors"

	"tidebreak/internal/problem"
	"tidebreak/internal/team/users"
	"tidebreak/internal/turn/chat"
)

// The operations on a team's users.
var (
	GetAccount = define("get-account", "GET /account", "Say who is signed in", getAccount)
	ListUsers  = defineAdmin("list-users", "GET /users", "List the users, newest first", listUsers)
	AddUser    = defineAdmin("add-user", "POST /users", "Add a user, who may then sign in", addUser)
	ChangeUser = defineAdmin("change-user", "PATCH /users/{user}", "Change a user's role, name or groups, or disable them", changeUser)
	InviteUser = defineAdmin("invite-user", "POST /users/{user}/sign-ins", "As the operator, make a code that signs one browser in as a user", inviteUser)
)

// An Account is the caller's.
type Account struct {
	Team      bool       `json:"team" doc:"This is a team's server. If not, the user is the operator, and there is no other"`
	User      users.User `json:"user"`
	PublicURL string     `json:"public_url,omitempty" doc:"Where people reach a team's server"`
}

func getAccount(_ context.Context, s session, _ None) (Account, error) {
	return Account{s.Team(), s.user, s.PublicURL}, nil
}

func listUsers(ctx context.Context, s session, _ None) ([]users.User, error) {
	if err := s.needTeam(); err != nil {
		return nil, err
	}
	return s.Users.List(ctx)
}

// UserAddition is the request to add a user.
type UserAddition struct{ Body users.NewUser }

func addUser(ctx context.Context, s session, in UserAddition) (users.User, error) {
	if err := s.needTeam(); err != nil {
		return users.User{}, err
	}
	u, err := s.Users.Add(ctx, in.Body)
	return u, s.audited(ctx, s.user, err, userEntry("Added", u))
}

// UserRef names a user.
type UserRef struct {
	User string `path:"user" doc:"An id or an email address"`
}

// UserChange is the request to change a user.
type UserChange struct {
	User string `path:"user" doc:"An id or an email address"`
	Body users.Change
}

func changeUser(ctx context.Context, s session, in UserChange) (users.User, error) {
	before, err := s.userNamed(ctx, in.User)
	if err != nil {
		return before, err
	}
	demoted, disabled := in.Body.Admin != nil && !*in.Body.Admin, in.Body.Disabled != nil && *in.Body.Disabled
	if before.ID == s.owner && (demoted || disabled) {
		return before, problem.Conflict.Errorf("You can't demote or disable yourself, which could leave the server without an admin. Ask another admin.")
	}
	after, err := s.Users.Change(ctx, before.ID, in.Body)
	err = s.audited(ctx, s.user, err, userEntry(map[bool]string{false: "Changed", true: "Unlinked"}[in.Body.Unlink], after))
	if err == nil && (disabled || demoted && before.Admin) {
		err = s.stopTurns(ctx, after.ID)
	}
	return after, err
}

// stopTurns ends what a user has under way, which may hold rights that they have just lost.
func (s *Server) stopTurns(ctx context.Context, user string) error {
	ctx = context.WithoutCancel(ctx) // A closed tab doesn't leave some running.
	working, err := s.Journal.Working(ctx, user)
	for _, c := range working {
		if failure := c.Update(ctx, (*chat.State).Stop); problem.KindOf(failure) != problem.NotFound {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// userNamed returns the caller for an empty name. Only an admin may name another.
func (s session) userNamed(ctx context.Context, ref string) (users.User, error) {
	if err := s.needTeam(); err != nil || ref == "" || ref == s.owner || ref == s.user.Email {
		return s.user, err
	} else if !s.user.Admin {
		return users.User{}, errNotAdmin
	}
	return s.Users.Get(ctx, ref)
}

// actingAs is userNamed for a new credential. An admin gets none of another's, which would show them that user's chats.
func (s session) actingAs(ctx context.Context, ref string) (users.User, error) {
	u, err := s.userNamed(ctx, ref)
	if err == nil && u.ID != s.owner && s.owner != users.OperatorID {
		err = problem.Forbidden.Errorf("Only the operator may sign in for someone else. Run the command on the server itself, without --server.")
	}
	return u, err
}

func inviteUser(ctx context.Context, s session, in UserRef) (SignIn, error) {
	u, err := s.actingAs(ctx, in.User)
	if err != nil {
		return SignIn{}, err
	} else if u.Disabled {
		return SignIn{}, problem.Conflict.Errorf("%s is disabled. Enable the account first.", u.Email)
	}
	signIn, err := s.newSignIn(ctx, invitation{User: u.ID, Parent: s.token.ID})
	return signIn, s.audited(ctx, s.user, err, tokenEntry("Made a sign-in link", u, ""))
}
