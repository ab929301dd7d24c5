package shop

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// Blueprint is the design of a shop.
type Blueprint struct {
	Zones, Nodes int
	// Services lists each service before those that it calls.
	Services []Service
}

// Service is the design of one service.
type Service struct {
	Name, Team, Language string
	Replicas             int
	Calls                []string
	Databases            []Database
	// APIs lists the host names of the third parties that it calls.
	APIs                []string
	Publishes, Consumes []string
}

// Database is a server outside the cluster, on a machine of its own, with a standby on another.
type Database struct{ System, Name string }

// Storefront returns a small shop that a person can keep in mind.
func Storefront() Blueprint {
	orders, products, carts := Database{"postgresql", "orders-db"}, Database{"postgresql", "products-db"}, Database{"redis", "cart-cache"}
	return Blueprint{Zones: 3, Nodes: 6, Services: []Service{
		{Name: "frontend", Team: "web", Language: "nodejs", Replicas: 4, Calls: []string{"checkout", "cart", "search", "recommendation", "catalog", "ads"}},
		{Name: "checkout", Team: "orders", Language: "go", Replicas: 3, Calls: []string{"cart", "payment", "shipping", "catalog"}, Databases: []Database{orders}, Publishes: []string{"orders"}},
		{Name: "search", Team: "discovery", Language: "java", Replicas: 2, Calls: []string{"catalog"}},
		{Name: "recommendation", Team: "discovery", Language: "python", Replicas: 2, Calls: []string{"catalog"}},
		{Name: "ads", Team: "web", Language: "java", Replicas: 1},
		{Name: "cart", Team: "orders", Language: "dotnet", Replicas: 2, Databases: []Database{carts}},
		{Name: "payment", Team: "payments", Language: "go", Replicas: 3, Calls: []string{"fraud"}, APIs: []string{"api.paygate.example"}},
		{Name: "shipping", Team: "orders", Language: "rust", Replicas: 1, APIs: []string{"rates.parcels.example"}},
		{Name: "fraud", Team: "payments", Language: "python", Replicas: 2},
		{Name: "catalog", Team: "discovery", Language: "go", Replicas: 3, Databases: []Database{products}},
		{Name: "accounting", Team: "payments", Language: "dotnet", Replicas: 1, Databases: []Database{orders}, Consumes: []string{"orders"}},
		{Name: "email", Team: "web", Language: "ruby", Replicas: 1, APIs: []string{"api.mailer.example"}, Consumes: []string{"orders"}},
	}}
}

// Shape is the size and form of a generated shop.
type Shape struct {
	Services, Pods, Nodes, Zones int
	// Layers is the length of the longest chain of services.
	Layers int
	// Shortcuts is the average number of calls that a service makes beyond those that join the layers.
	Shortcuts float64
}

var (
	domains   = []string{"account", "basket", "billing", "coupon", "delivery", "gift", "invoice", "ledger", "loyalty", "media", "order", "price", "refund", "review", "stock", "tax", "wishlist"}
	roles     = []string{"api", "core", "gateway", "index", "rules", "store", "sync", "view"}
	languages = []string{"go", "java", "nodejs", "python", "dotnet"}
)

// Generate returns a random shop. Every service below the first layer has a caller in the layer above.
func Generate(seed uint64, shape Shape) Blueprint {
	rng := rand.New(rand.NewPCG(seed, 0))
	services := make([]Service, shape.Services)
	layerStart := func(layer int) int { return (layer*shape.Services + shape.Layers - 1) / shape.Layers }
	for i := range services {
		s := &services[i]
		s.Team, s.Language, s.Replicas = domains[i%len(domains)], pick(rng, languages), 1
		s.Name = s.Team + "-" + roles[i/len(domains)%len(roles)]
		if round := i / (len(domains) * len(roles)); round > 0 {
			s.Name += fmt.Sprint(round + 1)
		}
		if layer := i * shape.Layers / shape.Services; layer > 0 {
			above := services[layerStart(layer-1):layerStart(layer)]
			caller := &above[rng.IntN(len(above))]
			caller.Calls = append(caller.Calls, s.Name)
		}
		s.addOutsideDependencies(rng, i == len(services)-1)
	}
	for range int(shape.Shortcuts * float64(shape.Services)) {
		i := rng.IntN(layerStart(shape.Layers - 1))
		below := services[layerStart(i*shape.Layers/shape.Services+1):]
		// The larger of two draws favours the last services, which become the ones that everybody shares.
		callee := below[max(rng.IntN(len(below)), rng.IntN(len(below)))].Name
		if !slices.Contains(services[i].Calls, callee) {
			services[i].Calls = append(services[i].Calls, callee)
		}
	}
	for range shape.Pods - shape.Services {
		services[rng.IntN(len(services))].Replicas++
	}
	return Blueprint{Zones: shape.Zones, Nodes: shape.Nodes, Services: services}
}

// addOutsideDependencies gives a service, by chance or for certain, what its team shares.
func (s *Service) addOutsideDependencies(rng *rand.Rand, certain bool) {
	if certain || rng.IntN(3) == 0 {
		s.Databases = []Database{pick(rng, []Database{{"postgresql", s.Team + "-db"}, {"redis", s.Team + "-cache"}})}
	}
	if certain || rng.IntN(8) == 0 {
		s.APIs = []string{"api." + s.Team + "-partner.example"}
	}
	switch topic := []string{pick(rng, domains[:3]) + "-events"}; rng.IntN(8) {
	case 0:
		s.Publishes = topic
	case 1:
		s.Consumes = topic
	}
}

func pick[T any](rng *rand.Rand, choices []T) T { return choices[rng.IntN(len(choices))] }
