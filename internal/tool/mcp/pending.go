package mcp

import (
	"context"
	"errors"
)

func (d Draft) Validate() error {
	_, err := d.Config.normalized()
	return errors.Join(checkName(d.Name), err)
}

func (s *Servers) Edit(context.Context, string, string, Draft) (Server, error) {
	return Server{}, errors.ErrUnsupported
}
func (s *Servers) Enable(context.Context, string, string, bool) (Server, error) {
	return Server{}, errors.ErrUnsupported
}
func (s *Servers) Describe(context.Context, string, string) ([]Tool, error) {
	return nil, errors.ErrUnsupported
}
func (s *Servers) Acknowledge(context.Context, string, string) (Server, error) {
	return Server{}, errors.ErrUnsupported
}
func (s *Servers) SignIn(context.Context, string, string) (string, error) {
	return "", errors.ErrUnsupported
}
func (s *Servers) AwaitSignIn(context.Context, string, string) (Server, error) {
	return Server{}, errors.ErrUnsupported
}
func (s *Servers) SignOut(context.Context, string, string) (Server, error) {
	return Server{}, errors.ErrUnsupported
}
func (s *Servers) Offers(context.Context, string, string) (Offers, error) {
	return Offers{}, errors.ErrUnsupported
}
func (s *Servers) ReadResource(context.Context, string, string, string) (string, error) {
	return "", errors.ErrUnsupported
}
func (s *Servers) GetPrompt(context.Context, string, string, string, map[string]string) (string, error) {
	return "", errors.ErrUnsupported
}
func (s *Servers) FindProgram(context.Context, string) (string, error) {
	return "", errors.ErrUnsupported
}
