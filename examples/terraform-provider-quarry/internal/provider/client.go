package provider

import "context"

// Team is a team as the API has it. A description that was not sent comes back as "".
type Team struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description"`
}

type Client interface {
	SaveTeam(ctx context.Context, team Team) (Team, error)
	GetTeam(ctx context.Context, id string) (Team, error)
	DeleteTeam(ctx context.Context, id string) error
}
